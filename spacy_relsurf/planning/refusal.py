"""Why a question gets no query."""

from typing import Literal

Status = Literal["ok", "ambiguous", "no_results", "unknown_name", "unsupported", "out_of_scope"]


class Refusal(Exception):
    def __init__(self, status: Status, reason: str, phrases: tuple[str, ...] = ()) -> None:
        super().__init__(reason)
        self.status, self.reason = status, reason
        self.phrases = phrases  # the unknown names, or the words that were not understood


def not_understood(*phrases: str) -> Refusal:
    listed = ", ".join(f"'{phrase}'" for phrase in phrases)
    return Refusal("unsupported", f"Nothing in the data accounts for {listed}.", phrases)
