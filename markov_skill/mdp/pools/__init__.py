"""Optimal play where pools make the states too many to follow one by one.

Each situation has a table, with a cell for each amount of damage that the two pools have taken. A damage roll is then
one product with a matrix. `graph` lays the situations out, `values` works backwards to what each state is worth and
its best option, and `visits` follows those options forwards, to the endings and the totals.
"""
