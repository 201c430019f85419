"""Builds the reachable part of a Markov chain, or of a Markov decision process (MDP), from rules. It knows no game.

A state is a *place* in the rules (a step with its arguments) and a value for each variable, packed into one integer.
A step is an ordinary Python function. The engine runs it by symbolic execution: dice and variables reach it as *lazy
numbers*, and each comparison becomes a node of a decision tree. A leaf of that tree is a guarded command, as in PRISM:

    if failures <= 1 and helper == 0:  with chance 11/20,  failures += 1,  go to the next turn,  tally 1 check

So a step is run once for each way through it, and not once for each state. A breadth-first search then takes whole
arrays of states down the trees. Endings are the absorbing states, and tallies are the rewards. Under optimal play,
the leaves that make the same choices before their first roll are one action, which is called an *option*.

In the order in which to read it:

    layout      how a state is packed into an integer, its code
    tree        the decision trees, and how arrays of states go down them
    lazy        numbers that record how they are compared; `linked` has those that come from the same dice
    path        one run of a step, which makes one path in a tree; `lanes` does that for several DCs at once
    trace       runs the rules wherever a state comes to a node that no run has reached
    splitting   splits long steps at their checks and loops, so that they have far fewer paths
    reductions  ways to hold fewer states: dead variables, pools as axes, and the `symmetry` of like characters
    successors  the edges that leave an array of states
    explore     the breadth-first search, with `numbering` as its hash table; `labels` describes its leaves
    unbounded   looks ahead of that search for a count that grows for ever
    model       puts these together, and is all that most callers need
    following   takes a step that is played with real dice down its tree, so that the simulator can follow a policy
"""
