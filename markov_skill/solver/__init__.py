"""A chain in, numbers out. It knows nothing of rules."""
