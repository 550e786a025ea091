"""The little grammar that phrasing needs."""

import re
from collections.abc import Sequence
from typing import NamedTuple

_IRREGULAR = {"person": "people", "child": "children", "man": "men", "woman": "women"}
_PREPOSITIONS = frozenset(["by", "in", "to", "at", "on", "of", "from", "with", "for", "as"])
_VERB = re.compile(
    r"\w+(?:ed|en|wn|[^su]s)|born|made|built|sold|held|run|sung|set|paid|sent|taught"
)
_NEGATED = {"with": "without", "without": "with", "": "not", "not": "", "that": "that do not"}


def plural(noun: str) -> str:
    head, of, rest = noun.partition(" of ")
    start, space, last = head.rpartition(" ")
    if last in _IRREGULAR:
        last = _IRREGULAR[last]
    elif re.search(r"(ss|us|[xz]|[cs]h)$", last):
        last += "es"
    elif re.search(r"[^aeiou]y$", last):
        last = f"{last[:-1]}ies"
    elif re.search(r"[a-rt-z]$", last) and last not in _IRREGULAR.values():
        last += "s"
    return start + space + last + of + rest


def listed(items: Sequence[str], word: str = "and", most: int = 10, total: int = 0) -> str:
    """At most `most` items, and how many more there are of `total`."""
    items, rest = list(items[:most]), max(total, len(items)) - len(items[:most])
    if rest:
        items.append(f"{rest:,} more")
    if any(", " in item for item in items[:-1]) and len(items) > 2:
        return f"{'; '.join(items[:-1])}; {word} {items[-1]}"
    return f"{', '.join(items[:-1])} {word} {items[-1]}" if items[1:] else "".join(items)


def ordinal(number: int) -> str:
    ending = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10)
    return f"{number}{ending or 'th'}"


def spaced(*parts: str) -> str:
    return " ".join(filter(None, parts))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def is_verbal(words: str) -> bool:
    """Whether a header reads as a predicate, as "made by" and "belongs to" do."""
    first, *rest = words.split() or [""]
    return bool(rest) and rest[-1] in _PREPOSITIONS and bool(_VERB.fullmatch(first))


def is_noun(words: str) -> bool:
    return words.rpartition(" ")[2] not in _PREPOSITIONS and not words.endswith("ing")


def predicate(words: str, *, many: bool = False) -> str:
    """A verbal header as it follows its subject: "was made by", "belong to"."""
    first, _, rest = words.partition(" ")
    if re.search(r"[^su]s$", first):
        return f"{first[:-1]} {rest}" if many else words
    is_past = words.endswith(" by")
    return f"{(('is', 'are'), ('was', 'were'))[is_past][many]} {words}"


class Clause(NamedTuple):
    """What follows a plural noun to narrow it: "with" "a price over 5"."""

    lead: str
    text: str
    is_open: bool = False  # it ends in clauses of its own, which would swallow the next

    def negated(self) -> "Clause":
        if self.lead in _NEGATED:
            return self._replace(lead=_NEGATED[self.lead])
        if self.lead == "that are":
            return self._replace(lead="that are not")
        return Clause("other than those", spaced(self.lead, self.text), True)


def joined(clauses: Sequence[Clause], word: str = "and", *, one: bool = False) -> str:
    """`one` says that the noun before them is singular."""
    parts, previous = [], None
    ordered = sorted(dict.fromkeys(clauses), key=lambda c: (c.is_open, c.lead != ""))
    for place, (lead, text, is_open) in enumerate(ordered, 1):
        text = f"({text})" if is_open and place < len(ordered) else text
        follows_freely = word == "and" and previous in ("", "other than") and lead in ("with", "")
        follows_freely &= previous != lead
        if one:
            lead = lead.replace("that are", "that is")
        link = "" if previous is None or follows_freely else word
        parts.append(spaced(link, "" if lead == previous == "with" else lead, text))
        previous = lead
    return " ".join(parts)
