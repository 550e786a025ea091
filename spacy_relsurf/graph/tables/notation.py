"""Settling a source's decimal mark and date order from its own cells."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from ...errors import RelsurfError
from ...values.amounts import read_value
from ..options import ReadOptions
from .kinds import MARKS, ORDERS

_SETTINGS = {"decimal_mark": MARKS, "date_order": ORDERS}
_TELLING = {"decimal_mark": re.compile(r"[.,]\d"), "date_order": re.compile(r"^\d\d?[-/]\d")}
_FORMS = 2000
_NONZERO = bytes.maketrans(b"23456789", b"11111111")  # far quicker than for a str
# A currency after the amount is the habit of countries that part thousands with a dot.
_DOTTED_PRICE = re.compile(r"\d\.\d{3} ?(€|EUR|kr|zł|Kč)")


class Notation(NamedTuple):
    decimal_mark: str = "."
    date_order: str | None = None


class _Evidence(NamedTuple):
    proofs: dict[str, str]  # a text that only this setting can read
    open_text: str | None  # one that the settings read differently


def settle_notations(
    columns: Sequence[tuple[str, Iterable[str]]],
    source: str,
    usual_mark: str | None,
    options: ReadOptions,
    lang: str,
) -> list[Notation | RelsurfError]:
    """A notation for each of a source's columns of values, from their names and distinct texts.

    An ambiguous column gets the error that says so.
    """
    marks = [_evidence(texts, "decimal_mark", lang) for _, texts in columns]
    orders = [_evidence(texts, "date_order", lang) for _, texts in columns]
    notations: list[Notation | RelsurfError] = []
    for i, (name, texts) in enumerate(columns):
        place, usual = f"{source}, column {name}", usual_mark
        if _DOTTED_PRICE.search(marks[i].open_text or ""):
            # Beside 85 €, 1.200 € is over a thousand. Beside 1.659 € it may be fuel.
            usual = (
                "," if any("." not in text and re.search(r"\d", text) for text in texts) else None
            )
        try:
            mark = _settle(place, "decimal_mark", marks, i, options.decimal_mark, usual)
            order = _settle(place, "date_order", orders, i, options.date_order, None)
            notations.append(Notation(mark or ".", order))
        except RelsurfError as error:
            notations.append(error)
    return notations


def _evidence(texts: Iterable[str], option: str, lang: str) -> _Evidence:
    telling = filter(_TELLING[option].search, texts)
    # Texts of one form say the same, so a single telling cell among a million is still found.
    forms: dict[bytes | str, str]
    if option == "decimal_mark":
        forms = {text.encode().translate(_NONZERO): text for text in telling}
    else:
        forms = {text[:5]: text for text in telling}
    proofs: dict[str, str] = {}
    open_text = None
    for text in islice(forms.values(), _FORMS):
        values = {s: read_value(text, lang=lang, **{option: s}) for s in _SETTINGS[option]}
        valid = [setting for setting, value in values.items() if value]
        if len(valid) == 1:
            proofs.setdefault(valid[0], text)
        elif len(set(values.values())) > 1:
            open_text = open_text or text
    return _Evidence(proofs, open_text)


def _settle(
    place: str,
    option: str,
    evidence: list[_Evidence],
    position: int,
    chosen: str | None,
    usual: str | None,
) -> str | None:
    """The column's own evidence decides, then the user, then other columns and the format."""
    proofs, open_text = evidence[position]
    if len(proofs) == 1:
        return next(iter(proofs))
    if chosen or not (proofs or open_text):
        return chosen
    elsewhere = {setting for found, _ in evidence for setting in found}
    if not proofs and len(candidates := elsewhere | {usual} - {None}) == 1:
        return candidates.pop()
    remedy = " or ".join(f"--{option.replace('_', '-')} {s}" for s in _SETTINGS[option])
    problem = (
        f"{' and '.join(map(repr, proofs.values()))} are written in different ways"
        if proofs
        else f"{open_text!r} can be read in two ways"
    )
    raise RelsurfError(f"{place}: {problem}. Pass {remedy}.")
