"""Splits a long step at its checks and loops, so that the ways through its parts add up and do not multiply.

Traced whole, a turn has a path for each combination of what happens before the roll, to the dice, and afterwards: with
Help, guidance, a reroll and an added die, some 500 paths for each character and skill. But a *call* to `scene.check` or
`scene.isolated` passes nothing back except through the scene's variables and the check. So the engine may write the
variables to the state at the end of a call, and go on from a place of its own, a *join*, at which all the paths
through the call meet. This is state merging, as in symbolic execution. A check makes two such places:

    the step, up to the roll  ->  a throw: the roll and the rules that follow it  ->  a join, for each result

A throw is not traced for each face or each DC. Its rules are run once for each way through *them*, on arrays that hold
every way that the dice can fall for every number needed. That *summary* serves all of a character's checks.

What the rest of the step reads of a check is guessed to be little, and the tree is grown again when a rule reads more.
A step that cannot be split, as one with exploding dice, is traced whole. The chances are the same either way.

    plan       which steps are split, and what is told apart at a join
    scene      the scene that splits steps, and the check that it hands back
    outcomes   numbers that are arrays over the ways that the dice have fallen
    summary    the tree of one kind of throw, traced with those
    throws     turns a summary into the leaves of a throw's place
    subgame    the choices inside a throw, as small matrices for optimal play
"""
