"""The chain for other tools: a networkx graph, the Q and R matrices, the PRISM language."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import groupby
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple

from markov_skill.analysis import explicit
from markov_skill.analysis.results import ExplicitModel, State
from markov_skill.diagnostics.context import Context
from markov_skill.diagnostics.notices import noticing_context
from markov_skill.errors import LimitError, MarkovSkillError
from markov_skill.output.answer import Answer, View
from markov_skill.output.context import context_data, footer, heading
from markov_skill.output.document import Cell, Document, Grid, Paragraph, listing, one_line
from markov_skill.output.markup import to_csv
from markov_skill.output.numbers import fraction_text
from markov_skill.questions.asking.question import Option, Question
from markov_skill.questions.asking.subject import Subject
from markov_skill.rules import LOSS, WIN, Ending, System
from markov_skill.rules.text import words
from markov_skill.rules.wording import slot_name

if TYPE_CHECKING:
    import networkx as nx
RESERVED = {"init", "deadlock", "ended"}
"""Labels that PRISM has already, and our own."""
KEYWORDS = {
    "bool", "ceil", "clock", "const", "ctmc", "ctmdp", "double", "dtmc", "endinit", "endinvariant", "endmodule",
    "endobservables", "endplayer", "endrewards", "endsystem", "false", "filter", "floor", "formula", "func", "global",
    "int", "invariant", "label", "ma", "max", "mdp", "min", "module", "nondeterministic", "observable", "observables",
    "of", "player", "pomdp", "popta", "prob", "probabilistic", "pta", "rate", "rewards", "smg", "stochastic", "system",
    "true",
}  # fmt: skip


class ExportedRow(NamedTuple):
    """One way to go on from a state: where it leads, by state or ending, and what it adds to each tally on average."""

    state: int
    option: int
    chances: dict[int | str, Fraction]
    tallies: dict[str, Fraction]


class Matrices(NamedTuple):
    """Q is from state to state and R from state to ending, by row and column, without their zeros."""

    q: dict[tuple[int, int], Fraction]
    r: dict[tuple[int, int], Fraction]


@dataclass(frozen=True, repr=False)
class Export(Answer):
    """Play starts in state 0. A chain has one row a state, and a decision process one an option."""

    context: Context
    steps: list[str]
    variables: list[str]
    values: list[tuple[int, ...]]
    """By state, then by variable. One that can no longer matter need not have its true value."""
    endings: list[str]
    tallies: tuple[str, ...]
    rows: list[ExportedRow]
    every_option: bool

    def matrices(self) -> Matrices:
        """Exact. In a decision process there is a row for each of `rows`, not for each state."""
        found = Matrices({}, {})
        for place, row in enumerate(self.rows):
            for target, chance in row.chances.items():
                if isinstance(target, int):
                    found.q[place, target] = chance
                else:
                    found.r[place, self.endings.index(target)] = chance
        return found

    def to_sympy(self) -> tuple[Any, Any]:
        """Q and R as exact sparse matrices."""
        from sympy import SparseMatrix

        (q, r), height = self.matrices(), len(self.rows)
        return SparseMatrix(height, len(self.steps), q), SparseMatrix(height, len(self.endings), r)

    def to_scipy(self) -> tuple[Any, Any]:
        """Q and R as sparse arrays of floats."""
        try:
            from scipy.sparse import csr_array
        except ModuleNotFoundError:
            raise MarkovSkillError("This needs scipy. Install it with: pip install scipy") from None

        def sparse(entries: dict[tuple[int, int], Fraction], width: int) -> Any:
            places = [row for row, _ in entries], [column for _, column in entries]
            return csr_array((list(map(float, entries.values())), places), shape=(len(self.rows), width))

        q, r = self.matrices()
        return sparse(q, len(self.steps)), sparse(r, len(self.endings))

    def to_networkx(self) -> nx.DiGraph:
        """Nodes are states' numbers and endings' names. An edge has a `chance`, and that as a float for its `weight`.

        A decision process is a MultiDiGraph, whose keys are the options.
        """
        import networkx as nx

        graph = nx.MultiDiGraph() if self.every_option else nx.DiGraph()
        for state, (step, values) in enumerate(zip(self.steps, self.values, strict=True)):
            graph.add_nodes_from([(state, {**dict(zip(self.variables, values, strict=True)), "next step": step})])
        graph.add_nodes_from(self.endings, ending=True)
        for row in self.rows:
            key = [row.option] if self.every_option else []
            for target, chance in row.chances.items():
                graph.add_edge(row.state, target, *key, chance=chance, weight=float(chance))
        return graph

    def to_prism(self) -> str:
        return str(self.render("prism"))

    def view(self) -> View:
        return View(document, data, {"prism": prism, "csv": csv, "graphml": graphml})


def export(subject: Subject, /, every_option: bool = False, *, play: str | None = None) -> Export:
    """The chain for other tools: in the PRISM language, as the Q and R matrices (json, csv), or as a graph.

    Under optimal play, it is the chain of the best choices.
    """
    setup, play, effort = subject.parts("optimal" if every_option else play)
    context, system = noticing_context(setup, play, effort), setup.build()
    try:
        model, slots = explicit.explicit_model(setup, play, effort, every_option), system.slots()
    except LimitError as error:
        raise LimitError(f"{error} An export holds only as many states as its limit on memory allows.") from None
    ended = (move.target.name for move in model.moves if isinstance(move.target, Ending))
    return Export(
        context,
        [step_text(system, state) for state in model.states],
        [slot_name(system, slot) for slot in slots],
        [tuple(state.values[slot.name, slot.key] for slot in slots) for state in model.states],
        list(dict.fromkeys([WIN.name, LOSS.name, *ended])),
        system.all_tallies(),
        _rows(model),
        every_option,
    )


def step_text(system: System, state: State) -> str:
    """What is about to happen."""
    if state.step == "take_turn" and isinstance(who := state.arguments[0], int):
        return f"{system.name_of(who)}'s turn" + (", after the roll" if len(state.arguments) > 1 else "")
    if state.step == "round":
        return "new round, after the roll" if state.arguments else "new round"
    shown = [str(argument) for argument in state.arguments if isinstance(argument, int | str)]
    return words(state.step) + (f" ({', '.join(shown)})" if shown else "")


def _rows(model: ExplicitModel) -> list[ExportedRow]:
    rows = []
    for key, of_option in groupby(model.moves, attrgetter("source", "option")):
        chances: dict[int | str, Fraction] = {}
        gains: dict[str, list[tuple[int, int]]] = {}
        for _, _, onward, chance, tallies in of_option:
            target = onward.name if isinstance(onward, Ending) else onward
            chances[target] = chances[target] + chance if target in chances else chance
            for name, amount in tallies.items():
                gains.setdefault(name, []).append((chance.numerator * amount, chance.denominator))
        rows.append(ExportedRow(*key, chances, {name: _sum_of(*ratios) for name, ratios in gains.items()}))
    return rows


@lru_cache(10_000)
def _sum_of(*ratios: tuple[int, int]) -> Fraction:
    """A chain has few different sums, and whole numbers are much quicker to look up than fractions are to add."""
    return sum((Fraction(*ratio) for ratio in ratios), Fraction(0))


QUESTION = Question(
    export,
    {"every_option": Option("Leave the choices open: a decision process, not a chain.", kind="flag")},
    ("prism", "json", "csv", "graphml"),
)


# How it reads


def document(answer: Export) -> Document:
    kind = "A decision process" if answer.every_option else "A chain"
    moves = sum(len(row.chances) for row in answer.rows)
    size = f"{kind} of {len(answer.steps):,} states and {moves:,} moves, which ends in {listing(answer.endings, 'or')}."
    return [heading(answer.context), Paragraph(size, "lead"), *footer(answer.context)]


def prism(answer: Export) -> str:
    """One variable numbers the states, and after them the endings. Each tally is a reward structure."""
    count, tallies = len(answer.steps), _identifiers(answer.tallies)
    numbers: dict[int | str, int] = {name: count + place for place, name in enumerate(answer.endings)}
    about = [
        heading(answer.context).text,
        *(note.text for note in footer(answer.context) if isinstance(note, Paragraph)),
    ]
    asked = 'Pmax=? [F "win"]' if answer.every_option else 'P=? [F "win"] or R{"rounds"}=? [F "ended"]'
    about.append(f"Ask, for example: {asked}")
    lines = [*map(_comment, about), "", "mdp" if answer.every_option else "dtmc", "", "module challenge"]
    lines.append(f"  s : [0..{count + len(numbers) - 1}] init 0;")
    for row in answer.rows:
        if row.option == 0:
            lines.append(f"  {_comment(_state_text(answer, row.state))}")
        moves = (f"{_number(chance)}:(s'={numbers.get(target, target)})" for target, chance in row.chances.items())
        lines.append(f"  {_guard(answer, row.state, row.option)} -> {' + '.join(moves)};")
    lines += [f"  [] s>={count} -> true;", "endmodule", "", f'label "ended" = s>={count};']
    lines += [f'label "{label}" = s={numbers[name]};' for name, label in _identifiers(answer.endings).items()]
    for name, identifier in tallies.items():
        earning = [row for row in answer.rows if row.tallies.get(name)]
        earned = [f"  {_guard(answer, row.state, row.option)} : {_number(row.tallies[name])};" for row in earning]
        lines += ["", f'rewards "{identifier}"', *(earned or ["  true : 0;"]), "endrewards"]
    return "\n".join(lines) + "\n"


def _guard(answer: Export, state: int, option: int) -> str:
    return f"[option{option}] s={state}" if answer.every_option else f"[] s={state}"


def _number(exact: Fraction) -> str:
    """PRISM's whole numbers have 32 bits, so larger ones are written as reals."""
    text = fraction_text(exact)
    return text if len(text) < 10 else "/".join(part if len(part) < 10 else f"{part}.0" for part in text.split("/"))


def _comment(text: str) -> str:
    return "// " + one_line(text).encode("ascii", "backslashreplace").decode()


def _identifiers(names: Iterable[str]) -> dict[str, str]:
    """Each name as a different word that PRISM takes."""
    found: dict[str, str] = {}
    for name in names:
        word = re.sub(r"[^A-Za-z0-9_]|^(?![a-z])", "_", name)
        while word in RESERVED | KEYWORDS or word in found.values():
            word += "_"
        found[name] = word
    return found


def _state_text(answer: Export, state: int) -> str:
    values = zip(answer.variables, answer.values[state], strict=True)
    return ", ".join([answer.steps[state], *(f"{name}={value}" for name, value in values if value)])


def data(answer: Export) -> dict[str, object]:
    q, r = answer.matrices()
    return {
        "kind": "decision process" if answer.every_option else "chain",
        "start": 0,
        "variables": answer.variables,
        "states": [{"step": step, "values": values} for step, values in zip(answer.steps, answer.values, strict=True)],
        "endings": answer.endings,
        "rows": [{"state": row.state, "option": row.option, "tallies": row.tallies} for row in answer.rows],
        "Q": [[*place, chance] for place, chance in q.items()],
        "R": [[*place, chance] for place, chance in r.items()],
        **context_data(answer.context),
    }


def csv(answer: Export) -> str:
    """One line for each entry of Q or R that is not 0."""

    def entries() -> Iterator[list[Cell | str]]:
        for row in answer.rows:
            for target, chance in row.chances.items():
                place = ["R" if isinstance(target, str) else "Q", str(row.state), str(row.option), str(target)]
                yield [*place, str(chance.numerator), str(chance.denominator), repr(float(chance))]

    return to_csv([Grid(["matrix", "state", "option", "to", "numerator", "denominator", "chance"], list(entries()))])


def graphml(answer: Export) -> str:
    """GraphML has no fractions, so a `chance` is text."""
    import networkx as nx

    graph = nx.relabel_nodes(answer.to_networkx(), {name: one_line(name) for name in answer.endings})
    for *_, attributes in graph.edges(data=True):
        attributes["chance"] = fraction_text(attributes["chance"])
    for _, attributes in graph.nodes(data=True):
        cleaned = {one_line(name): one_line(it) if isinstance(it, str) else it for name, it in attributes.items()}
        attributes.clear()
        attributes.update(cleaned)
    return "\n".join(nx.generate_graphml(graph)) + "\n"
