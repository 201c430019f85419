"""How a scene's obstacles read."""

from collections.abc import Mapping, Sequence

from markov_skill.diagnostics.obstacles import Approaches, ObstacleOdds, Prospect
from markov_skill.output.document import Cell, Grid
from markov_skill.output.numbers import percent_in_full, total_cell
from markov_skill.rules.course import Obstacle
from markov_skill.rules.text import title_case


def skills_text(dcs: Mapping[str, int]) -> str:
    """
    >>> skills_text({"athletics": 13, "thieves_tools": 15})
    "Athletics 13, Thieves' Tools 15"
    """
    return ", ".join(f"{title_case(skill)} {dc}" for skill, dc in dcs.items())


def needs_text(obstacle: Obstacle | Approaches) -> str:
    return f"{obstacle.needs} (group)" if obstacle.group else str(obstacle.needs)


def obstacles_grid(obstacles: Sequence[Obstacle]) -> Grid:
    rows: list[list[Cell | str]] = [[each.name, Cell(needs_text(each)), skills_text(each.dcs)] for each in obstacles]
    return Grid(("obstacle", "needs", "skills and DCs"), rows)


def odds_grid(odds: Sequence[ObstacleOdds], obstacles: Sequence[Obstacle]) -> Grid:
    rows: list[list[Cell | str]] = [
        [name, Cell(percent_in_full(reached)), Cell(percent_in_full(lost)), total_cell(checks), skills_text(each.dcs)]
        for (name, reached, lost, checks), each in zip(odds, obstacles, strict=True)
    ]
    return Grid(("obstacle", "reached", "lost there", "checks", "DCs"), rows)


def approaches_data(obstacle: Approaches) -> dict[str, object]:
    def best(prospect: Prospect | None) -> dict[str, object] | None:
        return prospect._asdict() if prospect else None

    skills = [{"skill": skill, "dc": dc, "best": best(obstacle.best_at(skill))} for skill, dc in obstacle.dcs.items()]
    return {"name": obstacle.name, "needs": obstacle.needs, "group": obstacle.group, "skills": skills}
