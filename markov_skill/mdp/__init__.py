"""The best win chance of every state, in floating point, held in tables whose axes merge what is equal.

`axes` takes variables out of the state, `situations` finds what is left of it, and `planning` decides which go where.
`tables` works backwards over their `graph`, a `backup` and its `merging` at a time, into a `store`. `pruning` and
`symmetry` then leave the options that may be best. `relaxed` bounds challenges that are past the `budget`.
"""
