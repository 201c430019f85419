"""Policy evaluation: the chain of one way to play in, its chances and expected totals out."""
