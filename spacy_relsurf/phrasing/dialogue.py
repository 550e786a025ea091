"""What is said when there is no answer, asking which reading is meant, and taking the reply."""

import re
from collections.abc import Sequence

from ..graph.records import Dataset
from ..lang import load_language
from ..lang.normalize import split_words
from ..planning.words import stem
from .english import listed
from .naming import Glossary, Naming

NONE_OF_THEM = -1
TRY_AGAIN, GO_ON = "Then please put it another way.", "All right. What else?"

_SUGGESTED = 3
_PLACES = [
    re.compile(
        rf"(?:(?:the|number|option|no|i mean|i meant|yes) )*(?:{words})(?: one)?(?: please)?"
    )
    for words in ("1|1st|one|first|former", "2|2nd|two|second", "3|3rd|three|third")
]
_LAST = re.compile(r"(?:the )?(?:last|latter)(?: one)?(?: please)?")
_YES = re.compile(
    r"(?:(?:yes|yeah|yep|y|ok|okay|sure|right|correct|exactly|please|thats it|thats right|i do) ?)+"
)
_NO = re.compile(r"(?:(?:no|nope|n|neither|none|of them|of those|not that|wrong) ?)+")
_REPLY_WORDS = frozenset(["one", "no", "yes", "mean", "meant"])


def decline(
    status: str,
    reason: str,
    phrases: Sequence[str],
    dataset: Dataset,
    glossary: Glossary | None = None,
) -> str:
    """Why there is no answer, and what to try."""
    if status == "unknown_name":
        names = listed([f"“{phrase}”" for phrase in phrases], "or") or "that name"
        return f"I can't find {names} in the data. Check the spelling, or try part of the name."
    if status != "out_of_scope" and not phrases:
        return f"{reason} Try a shorter question, or other words."
    naming = Naming(dataset, glossary)
    tables = sorted((t for t in dataset.tables if not t.owner), key=lambda t: -len(t.columns))
    main = tables[0]
    amounts_first = sorted(main.columns, key=lambda c: c.kind not in ("money", "number"))
    plain = (c.name for c in amounts_first if not naming.is_code(main, c.name))
    columns = [naming.column(main, name) for name in plain if name not in main.label][:_SUGGESTED]
    if status != "out_of_scope":
        examples = f", such as {listed(columns, 'or')}" if columns else ""
        return f"{reason} Try the data's own words{examples}."
    topics = listed([naming.noun(table, many=True) for table in tables[:_SUGGESTED]], "or")
    if columns and not tables[1:]:
        topics += f" and their {listed(columns, 'or')}"
    return f"That doesn't seem to be about this data. Try asking about {topics}."


def clarification(readings: Sequence[str]) -> str:
    return f"Do you mean {'; or '.join(readings)}?"


def reply_to(readings: Sequence[str], text: str) -> int | None:
    """The reading that a reply picks, or NONE_OF_THEM. None if the text is no reply.

    A bare yes or no is one even where there are no readings.
    """
    words = split_words(text)
    said = " ".join(words)
    for place, pattern in enumerate(_PLACES[: len(readings)]):
        if pattern.fullmatch(said):
            return place
    if readings and _LAST.fullmatch(said):
        return len(readings) - 1
    for pattern, place in ((_YES, 0), (_NO, NONE_OF_THEM)):
        if pattern.fullmatch(said):
            return place
    english = load_language("en")
    openers = {"and", *english.syntax["asks"], *english.syntax["auxiliary"], *english.requests}
    if not words or words[0] in openers:
        return None
    telling = {stem(w) for w in words if w not in _REPLY_WORDS and w not in english.function_words}
    fits = [telling <= set(map(stem, split_words(reading))) for reading in readings]
    return fits.index(True) if readings[1:] and fits.count(True) == 1 else None
