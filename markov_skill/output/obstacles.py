"""How a scene's obstacles read."""

from collections.abc import Mapping, Sequence

from markov_skill.diagnostics.obstacles import Approaches, ObstacleOdds, Prospect
from markov_skill.output.document import Cell, Grid
from markov_skill.output.numbers import percent_in_full, total_cell
from markov_skill.rules.obstacle import Obstacle
from markov_skill.rules.text import title_case


def skills_text(dcs: Mapping[str, int]) -> str:
    """
    >>> skills_text({"athletics": 13, "thieves_tools": 15})
    "Athletics 13, Thieves' Tools 15"
    """
    return ", ".join(f"{title_case(skill)} {dc}" for skill, dc in dcs.items())


def ranked_skills_text(part: Obstacle) -> str:
    """With what stands in the way of rolling each, as in "Thievery 20 (trained, hidden)"."""

    def one(skill: str, dc: int) -> str:
        notes = ", ".join(filter(None, (part.least_ranks.get(skill), "hidden" if skill in part.hidden else "")))
        return f"{title_case(skill)} {dc}" + (f" ({notes})" if notes else "")

    return ", ".join(one(skill, dc) for skill, dc in part.dcs.items())


def needs_text(obstacle: Obstacle) -> str:
    if obstacle.is_for_each:
        return f"{obstacle.ways[0].needs} each"
    return f"{obstacle.needs} (group)" if obstacle.group else str(obstacle.needs)


def ways_text(obstacle: Obstacle) -> str:
    """How many of its ways must be cleared, as in "1 of 2 ways"."""
    count = len(obstacle.ways)
    if obstacle.ways_needed == count > 1:
        return "both ways" if count == 2 else f"all {count} ways"
    return f"{obstacle.ways_needed} of {count} ways"


def dcs_by_way_text(obstacle: Obstacle) -> str:
    """Its skills and DCs on one line."""
    by_way = "; ".join(f"{way.name}: {skills_text(way.dcs)}" for way in obstacle.listed_ways)
    return by_way or skills_text(obstacle.dcs)


def obstacles_grid(obstacles: Sequence[Obstacle]) -> Grid:
    rows: list[list[Cell | str]] = []
    for obstacle in obstacles:
        if obstacle.listed_ways:
            rows.append([obstacle.name, Cell(""), ways_text(obstacle)])
        for part in obstacle.listed_ways or [obstacle]:
            name = f"- {part.name}" if part.within else part.name
            rows.append([name, Cell(needs_text(part)), ranked_skills_text(part)])
    return Grid(("obstacle", "needs", "skills and DCs"), rows)


def obstacle_data(obstacle: Obstacle) -> dict[str, object]:
    """As a file would have it."""
    if obstacle.is_for_each:
        return {"name": obstacle.name, "each": True, "needs": obstacle.ways[0].needs, "skills": dict(obstacle.dcs)}
    if obstacle.ways:
        ways = list(map(obstacle_data, obstacle.ways))
        return {"name": obstacle.name, "ways_needed": obstacle.ways_needed, "way": ways}
    return {"name": obstacle.name, "needs": obstacle.needs, "skills": dict(obstacle.dcs)}


def odds_grid(odds: Sequence[ObstacleOdds], obstacles: Sequence[Obstacle]) -> Grid:
    rows: list[list[Cell | str]] = []
    for (name, reached, lost, checks), obstacle in zip(odds, obstacles, strict=True):
        ways = obstacle.listed_ways
        figures = [Cell(percent_in_full(reached)), Cell(percent_in_full(lost)), total_cell(checks)]
        who = "each: " if obstacle.is_for_each else "group: " if obstacle.group else ""
        rows.append([name, *figures, ways_text(obstacle) if ways else who + ranked_skills_text(obstacle)])
        rows += [[f"- {way.name}", Cell(""), Cell(""), Cell(""), ranked_skills_text(way)] for way in ways]
    return Grid(("obstacle", "reached", "lost there", "checks", "DCs"), rows)


def approaches_data(obstacle: Approaches) -> dict[str, object]:
    def best(prospect: Prospect | None) -> dict[str, object] | None:
        return prospect._asdict() if prospect else None

    skills = [{"skill": skill, "dc": dc, "best": best(obstacle.best_at(skill))} for skill, dc in obstacle.dcs.items()]
    data = {"name": obstacle.name, "needs": obstacle.needs, "group": obstacle.group, "skills": skills}
    if ranks := obstacle.obstacle.least_ranks:
        data["least_rank"] = dict(ranks)
    if secrets := obstacle.obstacle.secrets:
        data |= {"discovery": dict(obstacle.obstacle.discovery), "secrets": [secret.text for secret in secrets]}
    if obstacle.obstacle.is_for_each:
        data |= {"each": True, "needs": obstacle.ways[0].needs}
    elif obstacle.ways:
        data |= {"ways_needed": obstacle.obstacle.ways_needed, "ways": list(map(approaches_data, obstacle.ways))}
    return data
