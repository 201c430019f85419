"""Whether a file's claims hold, and the figures that show it."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

from markov_skill.analysis.figures import Figure
from markov_skill.language import Source
from markov_skill.language.claims import RIVALLED, SIZED, Claims
from markov_skill.number import Number
from markov_skill.output.answer import Answer, View
from markov_skill.output.context import settings_text
from markov_skill.output.document import Document, Grid, Heading, Paragraph
from markov_skill.output.markup import to_csv
from markov_skill.output.numbers import MOST_PLACES, decimal, percent_in_full, signed
from markov_skill.questions.asking.question import Option, Question
from markov_skill.questions.asking.subject import Given, Subject
from markov_skill.rules.text import words
from markov_skill.searches.trials import Case, Finding, Verdict, decide


@dataclass(frozen=True, repr=False)
class Verification(Answer):
    title: str
    verdicts: tuple[Verdict, ...]

    @property
    def holds(self) -> bool:
        return all(verdict.holds for verdict in self.verdicts)

    @property
    def failed(self) -> bool:
        return not self.holds

    def view(self) -> View:
        return View(document, data, {"csv": as_csv})


def verify(subject: Subject, claims: Claims) -> Verification:
    """`subject` is the claims' own file, as the user has changed it."""
    system = subject.setup.system
    return Verification(system.title or system.name, decide(*subject.parts(), claims))


def command(given: Given, file: Source) -> Verification:
    """Decides each claim in FILE, a challenge file or a shipped set of claims. Exit status 1 unless all hold."""
    subject, claims = given.subject(file), Claims(file, given.paths)
    answer = verify(subject, claims)
    given.files.extend(claims.paths)
    return answer


QUESTION = Question(
    command,
    {"file": Option("The claims.", kind="argument", completes="file")},
    takes="given",
    examples=("stalker0-claims",),
)


# How it reads


def evidence(verdict: Verdict) -> str:
    """The counter-example; or else the one case, or the lowest and the highest of several."""
    cases = verdict.cases
    if verdict.unproven:
        return verdict.unproven
    if failing := verdict.counter_example:
        count = sum(case.holds is False for case in cases)
        return _case(verdict, failing) + (f" It fails in {count} of {len(cases)} cases." if len(cases) > 1 else "")
    if verdict.open_case:
        return f"{_case(verdict, verdict.open_case)} That range does not settle it."
    if len(cases) == 1:
        return _case(verdict, cases[0])
    lowest, highest = (pick(cases, key=_size) for pick in (min, max))
    if _size(lowest) == _size(highest):
        return f"{_case(verdict, lowest)} Likewise in all {len(cases)} cases."
    return f"{len(cases)} cases. Lowest: {_case(verdict, lowest)} Highest: {_case(verdict, highest)}"


def _size(case: Case) -> Fraction | float:
    return float("inf") if case.measure is None else case.measure.low


def _case(verdict: Verdict, case: Case) -> str:
    def figure(number: Figure) -> str:
        return percent_in_full(number, 2) if verdict.is_chance and number is not None else decimal(number)

    def where(finding: Finding) -> str:
        return f" at {settings_text(finding.at)}" if finding.at else ""

    first, last = case.findings[0], case.findings[-1]
    lead = f"{words(verdict.of)} {figure(first.figure)}"
    if len(case.findings) == 1:
        return f"{lead}{where(first)}."
    gap = _gap(verdict, case.measure)
    if verdict.kind in RIVALLED:
        return f"{lead} against {figure(last.figure)}{where(first)}{gap}."
    return f"{lead}{where(first)}, and {figure(last.figure)}{where(last)}{gap}."


def _gap(verdict: Verdict, gap: Number | None) -> str:
    if gap is None:
        return ""
    shown = (signed(gap, places, 2 if verdict.is_chance else 0) for places in range(2, MOST_PLACES + 1))
    text = next((text for text in shown if text.strip("+-.0")), "0" if gap.exact == 0 else "nearly 0")
    if verdict.is_chance:
        text += " points"
    return f" ({text.lstrip('+') if verdict.kind in SIZED else text})"


def document(answer: Verification) -> Document:
    blocks: Document = [Heading(answer.title)]
    for verdict in answer.verdicts:
        word = {True: "Holds", False: "FAILS", None: "Undecided"}[verdict.holds]
        line = f"{word}: {verdict.text.rstrip('.')}. Found: {evidence(verdict)}"
        blocks.append(Paragraph(line, "good" if verdict.holds else "bad"))
    held, count = sum(verdict.holds is True for verdict in answer.verdicts), len(answer.verdicts)
    return [*blocks, Paragraph(f"Claims that hold: {held} of {count}.", "lead")]


def as_csv(answer: Verification) -> str:
    rows = [(v.text, {True: "holds", False: "fails", None: "undecided"}[v.holds], evidence(v)) for v in answer.verdicts]
    return to_csv([Grid(("claim", "verdict", "found"), rows)])


def data(answer: Verification) -> dict[str, object]:
    def case(found: Case) -> dict[str, object]:
        figures = [{"at": finding.at, "value": finding.figure} for finding in found.findings]
        return {"holds": found.holds, "figures": figures, "measure": found.measure}

    claims = [
        {
            "text": verdict.text,
            "holds": verdict.holds,
            "line": verdict.line,
            "kind": verdict.kind,
            "of": verdict.of,
            "found": evidence(verdict),
            "counter_example": verdict.counter_example and case(verdict.counter_example),
            "cases": [case(each) for each in verdict.cases],
        }
        for verdict in answer.verdicts
    ]
    return {"title": answer.title, "holds": answer.holds, "claims": claims}
