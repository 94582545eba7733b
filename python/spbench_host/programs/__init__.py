"""Rivals that the user has built. Each file is a name that `--rival` takes."""
