"""From readings to an answer with its status, or to the reason why there is none."""

from dataclasses import dataclass

from .detect.joint.reading import Reading
from .planning.candidates import Candidate
from .planning.refusal import Refusal, Status
from .planning.search.proposer import Proposer, Run
from .query.errors import TooCostlyError

_FAILURES = ("out_of_scope", "unsupported", "unknown_name", "no_results")


@dataclass(frozen=True)
class Response:
    status: Status
    reason: str
    reading: Reading
    phrases: tuple[str, ...] = ()  # unknown names, or words that were not understood
    chosen: Candidate | None = None
    alternatives: tuple[Candidate, ...] = ()

    @property
    def answers(self) -> list[str]:
        return self.chosen.answers if self.chosen else []

    @property
    def support(self) -> tuple[int, int]:
        """How well the data bears a transcript out, to compare it with others."""
        level = _FAILURES.index(self.status) if self.status in _FAILURES else len(_FAILURES)
        return level, -sum(part.inexact + part.partial for part in self.reading.parts)


def respond(readings: list[Reading], proposer: Proposer, run: Run) -> Response:
    try:
        chosen, *others = proposer.propose(readings, run)
    except Refusal as refusal:
        return Response(refusal.status, refusal.reason, readings[0], refusal.phrases)
    except TooCostlyError as error:
        return Response("unsupported", str(error), readings[0])
    result = chosen.result
    status: Status = "ambiguous" if others else "ok" if chosen.answers else "no_results"
    notes = [*chosen.notes, *result.notes]
    if others:
        notes.append(chosen.doubt or "The question can be read in more than one way.")
    elif not chosen.answers:
        notes.append("The graph holds no such fact.")
    if result.truncated:
        notes.append(f"Only the first {len(result.rows):,} rows are given.")
    reason = " ".join(notes) or "Every word was used."
    return Response(status, reason, chosen.reading, (), chosen, tuple(others))
