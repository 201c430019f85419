"""Action elimination inside throws: turns each subgame into ordinary edges with exact chances.

Where the tables leave a decision just one option, that option is multiplied out. So as a rule a throw becomes one edge
to each exit. A decision that is still tied becomes a state of its own, for policy iteration to settle.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from math import prod
from typing import NamedTuple

import numpy as np

from markov_skill.arrays import Array, distinct, pair_keys, stable_order
from markov_skill.chain import Chain, Labels
from markov_skill.mdp.factored.subgames import NO_SUBGAME, LikeThrows, SubgamePlies
from markov_skill.mdp.factored.tables import Tables

EXACT_IN_FLOATS = 2**53
ROOT = -1
NO_EXIT = -1


class UnfoldedEdges(NamedTuple):
    source: Array
    target: Array
    weight: Array
    exit_label: Array
    """The leaf by which it leaves the throw, or NO_EXIT."""
    decision: Array
    """The node of the subgame that its source is, or ROOT."""
    option: Array


class UnfoldedOptions(NamedTuple):
    """Arrays by option of an unfolded state: first the one option of each throw, and then those of tied decisions."""

    column: Array
    """The throw that it belongs to."""
    decision: Array
    option: Array


class Unfolding:
    """Its `chain` is the given one with every subgame unfolded. With `first_only`, the first option wins a tie."""

    def __init__(self, chain: Chain, tables: Tables, first_only: bool = False) -> None:
        self.chain = self._given = chain
        self._slack = tables.slack
        self._first_only = first_only
        self._weights = list(chain.weights)
        self._weight_numbers: dict[tuple[int, int], int] = {}
        self._codes = [chain.codes]
        self._states = chain.states
        self._solved: list[tuple[SubgamePlies, Array, Array]] = []
        """Each subgame with the codes of its throws, and by node and throw the first option that was kept."""
        self._decisions = np.zeros((0, 2), np.intp)
        """By label that is added, its decision and its option."""
        self.given_edge = np.arange(len(chain.label))
        """By edge, the one of the given chain that it is, or -1."""
        is_exit = tables.subgames.of_leaf[chain.label] != NO_SUBGAME
        self._exits = is_exit.nonzero()[0]
        if not self._exits.size:
            return
        source, target, label = (by_edge[self._exits] for by_edge in (chain.source, chain.target, chain.label))
        values = tables.edge_values(label, chain.codes[target])
        parts = [self._unfold(throws, values) for throws in tables.subgames.throws(source, label)]
        self._replace_edges(~is_exit, UnfoldedEdges(*map(np.concatenate, zip(*parts, strict=True))))

    def decisions_in(self, played: Chain, key_of: Callable[[Array], Array]) -> Callable[[int], dict[int, Array]]:
        """For the key of a throw's code, the option that this play takes, by stage and class."""
        throws = {
            key: (subgame, options[:, column])
            for subgame, codes, options in self._solved
            for column, key in enumerate(key_of(codes).tolist())
        }
        added = (played.label >= len(self._given.labels.option)).nonzero()[0]
        decision, option = self._decisions[played.label[added] - len(self._given.labels.option)].T
        tied = decision != ROOT
        keys = key_of(played.codes[played.source[added[tied]]])
        for key, node, taken in zip(keys.tolist(), decision[tied].tolist(), option[tied].tolist(), strict=True):
            throws[key][1][node] = taken

        def decisions(key: int) -> dict[int, Array]:
            subgame, options = throws[key]
            return {stage: options[nodes] for stage, nodes in subgame.nodes_of_stage.items()}

        return decisions

    def _unfold(self, alike: LikeThrows, values: Array) -> UnfoldedEdges:
        """The edges that replace these throws' exits. `values` are by objective and exit of the whole chain."""
        chain = self._given
        subgame = alike.subgame
        throws = alike.states
        edge_at = alike.by_exit(self._exits)
        kept = self._kept_options(subgame, alike.by_exit(values))
        first_kept = np.concatenate([np.zeros_like(edge_at), *(own.argmax(axis=0) for own in kept)])
        self._solved.append((subgame, chain.codes[throws], first_kept.astype(np.int16)))

        tied = _tied_decisions(subgame, kept, len(throws))
        _, tied_columns = tied.nonzero()
        state_at = np.zeros((subgame.size + 1, len(throws)), np.intp)  # by node, with the root last, and throw
        state_at[: subgame.exits] = chain.target[edge_at]
        state_at[:-1][tied] = self._states + np.arange(len(tied_columns))
        state_at[ROOT] = throws
        self._states += len(tied_columns)
        self._codes.append(chain.codes[throws[tied_columns]])

        options, numerators, denominator = _multiplied_out(subgame, kept, tied)
        index, node = numerators.T.nonzero()
        column, decision, option = (each[index] for each in options)
        label_at = np.full((subgame.size, len(throws)), NO_EXIT)  # by node and throw
        label_at[: subgame.exits] = chain.label[edge_at]
        exit_label = label_at[node, column]
        weight = self._numbered(numerators[node, index], denominator)
        return UnfoldedEdges(state_at[decision, column], state_at[node, column], weight, exit_label, decision, option)

    def _kept_options(self, subgame: SubgamePlies, exits: Array) -> list[Array]:
        """For each ply, by option, decision and throw, whether the tables cannot rule the option out."""
        beaten: list[Array] = []
        for by_objective in exits:
            subgame.values(by_objective, beaten, self._slack)
        kept = [~own & ~ply.is_repeat[..., None] for own, ply in zip(beaten, subgame.plies, strict=True)]
        return [own & (own.cumsum(axis=0) == 1) for own in kept] if self._first_only else kept

    def _numbered(self, numerators: Array, denominator: int) -> Array:
        """The number of each of these chances among the chain's weights."""
        different, which = np.unique(numerators, return_inverse=True)
        numbers = []
        for numerator in map(int, different.tolist()):
            number = self._weight_numbers.setdefault((numerator, denominator), len(self._weights))
            if number == len(self._weights):
                self._weights.append(Fraction(numerator, denominator))
            numbers.append(number)
        return np.asarray(np.array(numbers)[which])

    def _replace_edges(self, stays: Array, new: UnfoldedEdges) -> None:
        """Each new edge gets a label for its exit, its decision and its option together."""
        chain = self._given
        labels = chain.labels
        choice = pair_keys(new.decision + 1, new.option, int(new.option.max()) + 1)
        keys, label = distinct(pair_keys(choice, new.exit_label + 1, len(labels.option) + 1))
        sample = np.empty(len(keys), np.intp)
        sample[label] = np.arange(len(label))
        exit_label = new.exit_label[sample]
        is_exit = exit_label != NO_EXIT
        self._decisions = np.stack([new.decision[sample], new.option[sample]], axis=1)
        all_labels = Labels(
            tallies=np.concatenate([labels.tallies, labels.tallies[exit_label] * is_exit[:, None]]),
            option=np.concatenate([labels.option, new.option[sample]]),
            acyclic=np.concatenate([labels.acyclic, labels.acyclic[exit_label] & is_exit]),
        )
        source = np.concatenate([chain.source[stays], new.source])
        order = stable_order(source)
        self.given_edge = np.concatenate([stays.nonzero()[0], np.full(len(label), -1)])[order]
        self.chain = replace(
            chain,
            source=source[order],
            target=np.concatenate([chain.target[stays], new.target])[order],
            label=np.concatenate([chain.label[stays], len(labels.option) + label])[order],
            weight=np.concatenate([chain.weight[stays], new.weight])[order],
            weights=self._weights,
            labels=all_labels,
            codes=np.concatenate(self._codes),
        )


def _tied_decisions(subgame: SubgamePlies, kept: list[Array], throws: int) -> Array:
    """By node and throw, whether it is a decision that kept options lead to, and that has several of them left."""
    tied = np.zeros((subgame.size, throws), bool)
    for ply, own in zip(subgame.plies, kept, strict=True):
        tied[ply.nodes] = own.sum(axis=0) > 1
    if not tied.any():
        return tied
    reached = np.repeat(subgame.root.chances.T > 0, throws, axis=1)
    for ply, own in zip(subgame.plies[::-1], kept[::-1], strict=True):
        taken = (own & reached[ply.nodes]).reshape(len(ply.chances), -1)
        reached[: ply.first] |= ply.chances.T @ taken > 0
    return np.asarray(tied & reached)


def _multiplied_out(subgame: SubgamePlies, kept: list[Array], tied: Array) -> tuple[UnfoldedOptions, Array, int]:
    """Follows each option down through the decisions that are not tied, as far as the exits and those that are.

    Gives the options, by node and option the numerator of the chance to come there, and the denominator.
    """
    denominator = prod(ply.denominator for ply in (*subgame.plies, subgame.root))
    dtype = float if denominator < EXACT_IN_FLOATS else object
    throws = tied.shape[1]
    parts = [UnfoldedOptions(np.arange(throws), np.full(throws, ROOT), np.zeros(throws, np.intp))]
    starts = [np.repeat(subgame.root.numerators(dtype)[0] * (denominator // subgame.root.denominator), throws, axis=0)]
    for ply, own in zip(subgame.plies, kept, strict=True):
        option, decision, column = (own & tied[ply.nodes]).nonzero()
        if option.size:
            parts.append(UnfoldedOptions(column, ply.first + decision, option))
            start = np.zeros((len(option), subgame.size), dtype)
            start[:, : ply.first] = ply.numerators(dtype)[option, decision] * (denominator // ply.denominator)
            starts.append(start)
    options = UnfoldedOptions(*map(np.concatenate, zip(*parts, strict=True)))
    numerators = np.concatenate(starts).T.copy()
    for ply, own in zip(subgame.plies[::-1], kept[::-1], strict=True):
        passing = numerators[ply.nodes] * ~tied[ply.nodes, options.column]
        numerators[ply.nodes] -= passing
        share = passing / ply.denominator if dtype is float else passing // ply.denominator
        taken = (own[:, :, options.column] * share).reshape(-1, len(options.column))
        numerators[: ply.first] += ply.numerators(dtype).reshape(-1, ply.first).T @ taken
    return options, numerators, denominator
