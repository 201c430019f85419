"""The order in which to solve a graph: its cycles gathered into components, and these into levels."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from markov_skill.arrays import Array, EdgesBySource, distinct


class Order(NamedTuple):
    """Each state's component and level. Every edge stays within a component or leads to a later level."""

    component: Array
    level: Array

    def transposed(self) -> Order:
        """For the graph with every edge turned round."""
        return Order(self.component, self.level.max() - self.level)


def order_of(states: int, source: Array, target: Array, acyclic: Array) -> Order:
    """The components and levels of a graph. Edges marked `acyclic` are known to lie on no cycle."""
    component = components(states, source[~acyclic], target[~acyclic])
    tail, head = component.take(source), component.take(target)
    if (inner := tail == head).any():
        tail, head = tail[~inner], head[~inner]
    return Order(component, levels(states, tail, head)[component])


def components(states: int, source: Array, target: Array) -> Array:
    """Names each strongly connected component after its highest state.

    A state whose highest ancestor is also its highest descendant lies in that state's component. An edge whose ends
    differ in either lies on no cycle. Both kinds drop out, and the rest is looked at again.
    """
    component = np.arange(states)
    source, target = _trimmed(states, source, target)
    while source.size:
        names, ends = distinct(np.concatenate([source, target]))
        tail, head = ends[: len(source)], ends[len(source) :]
        above, below = _highest(len(names), tail, head), _highest(len(names), head, tail)
        found = above == below
        component[names[found]] = names[above[found]]
        unsure = ~found[tail] & (above[tail] == above[head]) & (below[tail] == below[head])
        source, target = _trimmed(states, source[unsure], target[unsure])
    return component


def _trimmed(states: int, source: Array, target: Array) -> tuple[Array, Array]:
    """Drops edges with no edge before them or none after them, for as long as that pays."""
    while size := source.size:
        entered, left = np.zeros(states, bool), np.zeros(states, bool)
        entered[target] = left[source] = True
        kept = entered[source] & left[target]
        source, target = source[kept], target[kept]
        if source.size > 0.9 * size:
            break
    return source, target


def _highest(states: int, source: Array, target: Array) -> Array:
    """By state, the highest state from which it can be reached."""
    highest = np.arange(states)
    while (rising := (highest[source] > highest[target]).nonzero()[0]).size:
        np.maximum.at(highest, target[rising], highest[source[rising]])
        highest = highest[highest]
    return highest


def levels(states: int, source: Array, target: Array) -> Array:
    """By state of a graph without cycles, the length of the longest path to it."""
    if (source[1:] < source[:-1]).any():
        target = target[source.argsort(kind="stable")]  # fastest where they are nearly in order
    target = target.astype(np.intp, copy=False)
    leaving = EdgesBySource(source, states)
    waiting = np.bincount(target, minlength=states)
    level = np.zeros(states, np.intp)
    ready = (waiting == 0).nonzero()[0]
    depth = 0
    while (reached := target[leaving.edges(ready)]).size:
        np.subtract.at(waiting, reached, 1)
        ready = once_each(reached[waiting[reached] == 0], level)
        depth += 1
        level[ready] = depth
    return level


def once_each(states: Array, scratch: Array) -> Array:
    """These states without repeats. It overwrites their entries in `scratch`."""
    scratch[states] = places = np.arange(len(states))
    return states[scratch[states] == places]  # type: ignore[no-any-return]
