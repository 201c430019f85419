"""A chain in, numbers out. It knows nothing of rules.

Every question is an expected total reward, and comes down to the linear system x = b + xW, where W holds the chances of
the edges between states. Forwards, b marks the start and x counts the visits to each state. Backwards, W is transposed,
b is the reward of one step, and x is what each state is worth.

    rewards     states the questions, and the protocol that the solvers share
    flow        picks the edges of W; `order` finds their strongly connected components, and sorts those into levels
    stages      turns the system into a list of sparse matrix products, by Gaussian elimination
    exact       runs those in integers; `field` has its fractions, and `functions` its formulas
    intervals   runs them in `floats` with proven `bounds`, on the `diagonals` of the pools, each stage as a `matrix`
    policy      policy iteration in fractions, for a small decision process
"""
