"""The tables that scripts/race.py prints."""
