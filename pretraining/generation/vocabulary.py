"""The words for a column: from its notes, the lexicon and the form of its headers."""

import re
from functools import cache
from pathlib import Path

from ..domains import ColumnSpec
from .english import PREPOSITIONS, conjugate, degrees, is_participle, is_plural, plural, singular
from .english import words as spaced
from .grammar import Slots

Notes = dict[str, list[str]]
_STATE = re.compile(r"(?:in|on|out|non) .*|\w+(?:ed|ive|able|ible|ent|al|ous|ic|ly|an|free|ote)")
_INTRANSITIVE = re.findall(r"\w+", "study work live die graduate belong report depend flow sail")
# Verbs that name relations, and whose forms are seldom nouns.
_RELATIONS = _INTRANSITIVE + re.findall(
    r"\w+",
    """acquire buy take make produce speak write own found mentor influence win teach manage design
    eat treat follow contain include require sell serve employ know marry defeat discover invent
    publish translate supervise advise inspire succeed operate adjoin build create develop compose
    approve handle maintain coach direct lead run grow carry visit attend join replace cite""",
)
_VERB_NOTES = ("is", "does", "did", "by")


def read_notes(text: str) -> Notes:
    entries = (entry.partition(":") for entry in text.split(";") if entry.strip())
    return {
        key.strip(): [w.strip() for w in rest.split(",") if w.strip()] for key, _, rest in entries
    }


@cache
def _lexicon() -> dict[tuple[str, str], Notes]:
    found: dict[tuple[str, str], Notes] = {}
    for line in Path(__file__).with_name("lexicon.txt").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            kind, _, rest = line.partition(" ")
            headers, _, notes = rest.partition("|")
            for header in headers.split(","):
                found.setdefault((kind, header.strip()), read_notes(notes))
    return found


def look_up(kind: str, name: str) -> Notes:
    """What the lexicon says of a name, or else of the word that carries its meaning."""
    if (kind, name) in _lexicon():
        return dict(_lexicon()[kind, name])
    parts = name.removesuffix(" name").split() or [""]
    if kind == "number" and ("per" in parts or parts[0] in ("avg", "average", "mean")):
        return {"rate": []}
    has_unit = kind == "number" and len(parts[-1]) <= 3
    for word in parts if kind == "date" else [parts[-1], *parts[: int(has_unit)]]:
        if notes := _lexicon().get((kind, word)):
            # "Delivery cost" is not what a record costs, nor "home town" where it is.
            narrowed = len(parts) > 1 and not has_unit and kind != "date"
            narrowed &= parts[0] not in ("unit", "annual", "total", "list", "monthly", "net")
            dropped = (
                ("also", "does", "is", "by", "more", "less", "head") if narrowed else ("also",)
            )
            return {key: value for key, value in notes.items() if key not in dropped}
    return {}


def describe(column: ColumnSpec, kind: str, nouns: list[str]) -> tuple[list[str], Notes]:
    """A column's nouns and notes. `nouns` are those of the table that it links to, if any."""
    own = read_notes(column.notes)
    headers = [spaced(header) for header in (column.header, *column.others)]
    if column.target:
        headers = [re.sub(r" ?\b(id|no|code|ref|key)$|^id ", "", header) for header in headers]
    verbs = {
        form
        for key in _VERB_NOTES
        for verb in own.get(key, ())
        for form in (verb, conjugate(verb, "s"), conjugate(verb, "past"))
    }
    names: list[str] = []
    implied: Notes = {}
    for header in filter(None, headers):
        if kind == "text" and header in verbs:
            continue
        key, word = _implied(header, kind, column.kind in ("list", "link", "links"))
        if key:
            implied.setdefault(key, []).append(word)
        if kind == "date" and key:
            names += [f"{word} {column.kind}", f"{column.kind} {word}"]
        elif kind != "text" or not key:
            names.append(
                header.removeprefix("has ").removeprefix("in ") if kind == "text" else header
            )
    names = names or nouns
    general: Notes = {}
    for name in (*headers[:1], *names[:2]):
        general = general or look_up(kind, name)
    if column.kind in ("money", "duration", "year"):
        general.pop("unit", None)
        implied.pop("unit", None)
    if column.kind == "duration":
        general |= {"more": ["long"], "less": ["short"]} if "more" in general else {}
    if any(key in own for key in _VERB_NOTES):
        general = {key: value for key, value in general.items() if key not in _VERB_NOTES}
        implied = {key: value for key, value in implied.items() if key not in _VERB_NOTES}
    if "sum" in own:
        general.pop("rate", None)
    if kind == "flag" and own:
        implied = {}
    return names, general | implied | own


@cache
def _verb_of(word: str) -> str:
    forms = ("s", "past", "participle")
    return next((v for v in _RELATIONS if any(conjugate(v, form) == word for form in forms)), "")


def _implied(header: str, kind: str, linking: bool) -> tuple[str, str]:
    """The note that a header amounts to: "written by" is `is`, and "flows through" is `does`."""
    first, _, rest = header.partition(" ")
    last = header.rpartition(" ")[2]
    if kind == "flag":
        if first in ("is", "was", "has") and rest:
            return "has" if first == "has" else "yes", rest
        return "yes" if _STATE.fullmatch(header) or is_participle(last) else "has", header
    if kind == "date" and is_participle(first) and rest in ("", "on", "at", "in"):
        return ("did", "die") if first == "died" else ("was", first)
    if kind == "number":
        counted = re.fullmatch(r"(?:number of|no of|num|n|total) (\w+s)|(\w+) count", header)
        if counted:
            return "unit", plural(counted[1] or counted[2])
        if is_plural(last) and not rest and len(last) > 3:
            return "unit", header
    if kind == "text" and (verb := _verb_of(first)) and (not rest or last in PREPOSITIONS):
        if first.endswith("s"):
            return "does", f"{verb} {rest}".strip()
        if not rest or not is_participle(first) or verb in _INTRANSITIVE:
            return ("did", f"{verb} {rest}".strip()) if linking or rest else ("", "")
        if rest == "by":
            return "by", verb
    if kind == "text" and rest and last in PREPOSITIONS:
        if first == "has":
            return "does", "have " + rest
        return (
            ("does", f"{singular(first)} {rest}")
            if is_plural(first)
            else ("is", header.removeprefix("is "))
        )
    return "", ""


def slots_of(names: list[str], kind: str, notes: Notes) -> Slots:
    """The words that phrases/*.txt may use of a column."""

    def forms(key: str, form: str) -> list[str]:
        return [conjugate(verb, form) for verb in notes.get(key, ())]

    def bare(key: str) -> list[str]:
        split = (phrase.rpartition(" ") for phrase in notes.get(key, ()))
        return [start for start, _, last in split if start and last in ("in", "at")]

    slots: Slots = {key: notes.get(key) for key in ("is", "prep", "was", "yes", "no", "has", "can")}
    slots |= {"c": names, "cs": [plural(name) for name in names], kind: ""}
    slots |= {"isbare": bare("is"), "by": notes.get("by"), "bys": forms("by", "s")}
    slots |= {"byed": forms("by", "past"), "byen": forms("by", "participle")}
    slots |= {"we": notes.get("we"), "ween": forms("we", "participle")}
    if kind == "date":
        slots |= {"happen": notes.get("did"), "happened": forms("did", "past"), "time": ""}
        slots |= {"happening": forms("did", "ing")}
    else:
        key = "did" if "did" in notes else "does"
        slots |= {"do": notes.get(key), "did": forms(key, "past"), "doing": forms(key, "ing")}
        slots |= {"does": forms(key, "past" if key == "did" else "s"), "dobare": bare(key)}
        slots |= {"past": ""} if key == "did" else {}
    for key, slot in (("more", "hi"), ("less", "lo")):
        graded = [degrees(adjective) for adjective in notes.get(key, ())]
        slots[slot] = notes.get(key)
        slots[slot + "er"] = [more for more, _ in graded]
        slots[slot + "est"] = [most for _, most in graded]
    units = notes.get("unit", [])
    slots |= {"unit": units, "unit1": [singular(unit) for unit in units if " " not in unit]}
    slots["counted"] = [] if "rate" in notes else units
    if "adjective" in notes:
        slots["adjective"] = ""
    if any(slots.get(key) for key in ("is", "do", "by", "prep")):
        slots["linked"] = ""
    if slots.get("do") or slots.get("is") or slots.get("by"):
        slots["verbal"] = ""
    return {key: value for key, value in slots.items() if value or value == ""}
