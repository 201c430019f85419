"""Makes optimal play treat small challenges as it does large ones."""

from unittest.mock import patch

from markov_skill.mdp.budget import OverBudget
from tests.heuristics import heuristics


def on_axes_from(edges, block=200):
    """Variables go on axes past so many edges, blocks are small, options are grouped and symmetry is sought."""
    return heuristics(
        edges_without_axes=edges,
        edges_without_counts=edges,
        edges_without_others=2 * edges,
        least_axis_gain=1,
        least_grouping_gain=1,
        block_work=block,
        batch_cells=block // 4,
        fewest_columns=2,
        most_columns=8,
        most_kept_cells=edges,
        few_tied_states=0,
        least_tied_share=0,
    )


def with_too_many_ties():
    """No tie is settled in fractions."""
    return heuristics(few_tied_states=0, most_tied_states=0, least_tied_share=0, work_a_tied_state=1e30)


def too_large():
    """Optimal play is past its limits, so that only the range is left."""
    return patch("markov_skill.mdp.planning.planners", side_effect=OverBudget("Too large."))


def by_pools(batch=200_000):
    """Any challenge with pools that can be axes has a table for each abstract state."""
    return heuristics(most_exact_states=0, pilot_states=1, least_bundled_damage=0, pool_batch_cells=batch)
