"""Exact odds for tabletop skill challenges and house rules."""
