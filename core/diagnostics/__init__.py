"""Tidy tables of how the models behave on held-out rows."""
