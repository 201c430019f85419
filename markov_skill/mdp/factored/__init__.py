"""Optimal play as a factored Markov decision process (MDP), solved exactly.

The model
---------
A state s has options (actions) a. An option leads to the state s' with the rational chance p(s' | s, a), or to an
ending. The best chance to win is the least solution of the Bellman equation

    V(s) = max over a of Q(s, a),      Q(s, a) = sum over s' of p(s' | s, a) V(s'),

with V = 1 at a win and V = 0 at any other ending. Ties are broken lexicographically, by `mdp.objectives`.

The states are too many to list, so each is factored as s = (x, y1, ..., yk). Each y is the value of one *axis*: a group
of variables, such as the skills that one character has used. The rest, x, is the *abstract state*. A transition of the
rules tests and changes each axis by itself, so the Bellman equation of all the states that share an x is one array
operation.

The method
----------
1. `axis_choice` picks the axes, and `abstraction` finds every x with its *domain* on each axis: the values that can
   occur there. `graph` orders them into levels that lead only to later levels. Its *vertices* are the x, and groups of
   their options that work on the same axes.
2. `tables` finds V in floating point, from the last level to the first: by backward induction, or on a level with a
   cycle by value iteration. A `backup` first sorts each domain into *classes* that the rules cannot tell apart
   (bisimulation, one axis at a time), and works out V for one state of each combination of classes. `merging` then
   joins the classes whose values came out equal. That finds symmetry, dominance and variables that no longer matter,
   without knowing any game.
3. `pruning` follows real states from the start, and drops each option that the tables prove not to be the best (action
   elimination). If ties leave many states, it starts again, and `symmetry` also drops each option that is bisimilar to
   an earlier one. What is left is a small, explicit MDP.
4. `solver.policy` solves that by policy iteration in fractions, one objective after another. `policy` joins the steps.

A choice that follows a roll, such as whether to reroll, is a state of its own in a small challenge. In a larger one the
engine splits off the *throw*: the roll of a check, with the rules that follow it. The choices inside a throw are no
states. They are a *subgame* of one option, whose value `subgames` works out with a few matrix products. `unfolding`
does step 3 for them.

The arrays
----------
    graph.domains       (vertices, axes)                      the number of each domain
    graph.effects       (transitions, axes)                   the number of what it tests and writes there
    table.classes[i]    (values in the domain of axis i,)     the class of each value
    table.cells         (objectives, layers, c1, ..., ck)     V, where axis i has ci classes; a vertex has one layer
    store.cells[j]      (cells of all tables,)                objective j of every table, end to end

Why the answer is exact
-----------------------
Floating point never gives the answer. It only rules options out.

*The error of the tables.* Let them be at most `error_above` over the true V and at most `error_below` under it. An
option's chances add up to 1 and all values lie in [0, 1]. So a Q-value of n terms is rounded by less than (n + 3) u,
where u is the unit of rounding: n - 1 additions, a product, the chance's own rounding, and two to spare. In a subgame
these add up from ply to ply. Let r be the most for any option. Merging moves a cell by an amount m that is measured.
Neither a weighted mean nor a maximum makes an error larger, so each level adds r + m to both bounds. (`tables` has the
argument for levels with cycles.) A value whose table was freed is one backup from the levels after it, and so is within
the bounds of its own level.

*What is dropped.* A Q-value read from the tables is off by at most `error_above` + r or `error_below` + r. So an option
that falls short of the highest by more than `slack` = `error_above` + `error_below` + 2 r is truly worse than that one,
in a subgame as in a state. `symmetry` compares exact chances and tallies, so an option that it drops equals one that is
kept by every objective. States that differ only in dead variables have the same future, and are followed as one.

So every optimal option, or its equal, survives step 3. The small MDP therefore has the same V as the whole, and step 4
finds it in fractions. The abstract states also stand for states that play never reaches, but no real state's value
depends on those. (`abstraction` says what happens if a rule fails in one.)

The proof takes one thing on trust: that different 64-bit hashes do not collide, in `backup` and in `symmetry`. If ties
leave too many states for step 4, the answer is the interval from a play that was found to the tables' upper bound.

An example
----------
Ann rolls and then Bo. Each passes half the time and has one reroll, and both must pass. The axes a and b are their
rerolls, and x is whose roll it is and whether it has missed.

    x              domains of a, b     V                                              classes of a
    Bo missed      {0, 1}, {1}         max(keep: 0, reroll: 1/2)             = 1/2    one
    Bo rolls       {0, 1}, {1}         1/2 + 1/2 V(Bo missed)                = 3/4    one
    Ann missed     {1}, {1}            max(keep: 0, reroll: 1/2 V(Bo rolls)) = 3/8    one
    Ann rolls      {1}, {1}            1/2 V(Bo rolls) + 1/2 V(Ann missed)   = 9/16   one

Once it is Bo's turn no rule reads Ann's reroll, so its two values share a class, and six states take four cells.
"Keep" falls short by far more than the slack and is dropped. One play is left, and its chance is worked out as 9/16.
"""
