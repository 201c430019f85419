"""Optimal play where one or two pools, such as hit points, make the states too many to follow one by one.

A state is (x, i, j): an abstract state x, and the damage i and j that the two pools have taken. Each x has a table V[x]
with a cell for each (i, j). A damage roll does not depend on the cell, so it is a matrix A or B that moves along one
side of the table, and the Bellman equation is

    V[x] = max over options, cell by cell, of the sum over the option's terms of  weight * A @ V[x'] @ B.T

`graph` lays out those terms. `values` runs value iteration backwards, and keeps each state's best option. `visits`
follows those options forwards, to the endings and the totals. All of it is in floating point with bounded error, so
`policy` gives narrow intervals.
"""
