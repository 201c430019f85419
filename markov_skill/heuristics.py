"""The sizes at which one method gives way to another.

No value here makes an answer wrong: it decides how long the answer takes, and whether it is a fraction or a proven
interval. Tests lower them, so that small challenges are solved by the methods that are meant for large ones.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Heuristics:
    # The engine
    pilot_states: int = 30_000
    """How many states are explored without any reduction, before reductions are guessed from them."""
    split_runs: float = 100
    """Steps are split at their checks and loops once so many runs have gone through those."""
    least_dead_gain: float = 1.3
    """Dead variables are cleared only if that divides the number of states by at least this."""
    least_symmetry_gain: float = 4
    """The same, for counting characters who are alike."""
    least_bundled_damage: float = 2
    """Leaves are bundled only if one of them does at least this much damage to an axis."""
    cached_frontier: int = 100
    """In a frontier of more states than this, edges are looked up in a cache before they are traced."""

    # Fractions or intervals
    most_exact_states: int = 400_000
    """Past so many states, pools become axes, and the answer is an interval."""
    most_rounded_states: int = 3_000
    """The same, for figures that will only be shown rounded."""
    most_rounded_edges: int = 300_000
    """Past so many edges times lanes, figures that will only be shown rounded are intervals."""
    most_lane_edges: int = 6_000_000
    """The most edges times lanes that are solved together."""
    most_lane_bytes: float = 200e6
    """The most memory for the fractions of lanes that are solved together."""
    most_relative_error: float = 5e-10
    """By how much a figure for a table or a search may be off, as a share of its size."""

    # The axes of optimal play
    edges_without_axes: int = 3_000
    """Once the search has found more edges than this, the variables that are used up go on axes."""
    edges_without_counts: int = 250_000
    """Past this, so do the party's counts."""
    edges_without_others: int = 4_000_000
    """Past this, so does any variable that helps."""
    least_axis_gain: float = 1.5
    """To help, it must divide the number of abstract states by more than this."""
    least_grouping_gain: float = 1000
    """Options are put into groups if that makes their tables this many times smaller, for each axis that they use."""

    # The tables of optimal play
    block_work: int = 1_000_000
    """Multiply-adds of one backup. A smaller one merges more, and a larger one spends less time in Python."""
    batch_cells: int = 1 << 17
    """Numbers of a backup that are worked on together: few enough to stay in the cache."""
    pool_batch_cells: int = 200_000
    """The same, for the pool tables."""
    fewest_columns: int = 24
    most_columns: int = 4096
    """The width of a backup's matrix is kept between these."""
    most_kept_cells: int = 6_000_000
    """Once the tables have more cells than this, those within a step are freed as soon as they have been read."""

    # Ties in optimal play
    few_tied_states: int = 5_000
    """Once tied options lead to more states than this, those that are the same in all but name are looked for."""
    most_tied_states: int = 150_000
    """Once they lead to more than this, the tables break the ties, and the chance to win is an interval."""
    small_mdp_states: int = 100_000_000
    """Where the tables stand for no more states than this, most of them out of reach, ties are followed further."""
    least_tied_share: float = 1 / 50
    """Where a smaller share of the states have a tie, it is not ties that make them many, and they are followed on."""
    work_a_tied_state: float = 3_000
    """Following one state takes as long as so many multiply-adds in the tables."""

    # Python's integers or FLINT's, which are faster once they are long enough to repay the import
    flint_weight_bits: float = 2e7
    """Counts the bits of all the weights made while cycles are removed."""
    flint_digits: float = 6000
    """Counts the digits of the denominator."""
