"""Makes optimal play treat small challenges as it does large ones."""

from contextlib import contextmanager
from unittest.mock import patch

from markov_skill.mdp.budget import OverBudget
from markov_skill.mdp.factored import backup, graph, planning, tables
from markov_skill.mdp.pools import graph as pool_graph
from tests.heuristics import heuristics


@contextmanager
def on_axes_from(situations, block=200):
    """Variables go on axes past so many situations, blocks are small, options are parted and symmetry is sought."""
    with (
        patch.multiple(planning, FEW=situations, MANY=situations, TOO_MANY=2 * situations, WORTHWHILE=1),
        patch.multiple(backup, BATCH=block // 4, FEWEST_COLUMNS=2, MOST_COLUMNS=8),
        patch.multiple(tables, BLOCK=block, ALL_KEPT=situations),
        patch.object(graph, "WORTH_PARTING", 0),
        heuristics(few_tied_states=0, least_tied_share=0),
    ):
        yield


def with_too_many_ties():
    """No tie is settled in fractions."""
    return heuristics(
        few_tied_states=0, most_tied_states=0, small_mdp_states=0, least_tied_share=0, work_a_tied_state=1e30
    )


def too_large():
    """Optimal play is past its limits, so that only the range is left."""
    return patch("markov_skill.mdp.planning.planners", side_effect=OverBudget("Too large."))


@contextmanager
def by_pools(batch=200_000):
    """Any challenge with pools that can be axes has a table for each situation."""
    with (
        heuristics(most_exact_states=0, pilot_states=1, least_bundled_damage=0),
        patch.object(pool_graph, "BATCH", batch),
    ):
        yield
