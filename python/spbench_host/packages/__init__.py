"""Rivals that pip installs. Each file is a variant, and would also work as a plugin."""
