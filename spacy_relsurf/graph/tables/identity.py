"""What a table's records are, and which columns identify and name them."""

import re
from collections import Counter
from functools import lru_cache

from ..records import Cells, Table
from ..words import ID_WORDS, ITEM, NAME_WORDS, part_words, singular, snake_case, stem_words
from .kinds import read_header

_FIRST_NAMES = ("first_name", "given_name", "forename", "fname", "f_name", "firstname", "first")
_LAST_NAMES = ("last_name", "family_name", "surname", "lname", "l_name", "lastname", "last")
_VAGUE_NAMES = (*NAME_WORDS, "model", "description", "item")
_ITEM_CODES = ("isbn", "vin", "ean", "upc", "barcode", "serial", "code", "no", "number", "key")
_QUALIFIERS = ("", "full", "display", "original", "common", "short", "number", "no")


@lru_cache(1 << 14)
def header_words(name: str, lang: str) -> str:
    words = snake_case(name) or "column"
    return part_words(words) if lang == "en" else words


@lru_cache(1 << 14)
def record_word(table_name: str, lang: str) -> str:
    """What a table's name calls one of its records, if anything."""
    return singular(stem_words(table_name), lang)


def relation_name(words: str) -> str:
    return re.sub(r"_ids?$", "", words)


def distinctness(cells: Cells) -> float:
    return len(cells.texts) / max(len(cells.codes), 1)


def is_unique(cells: Cells) -> bool:
    """Whether no text comes twice. Some rows may be blank."""
    return len(cells.texts) == int((cells.codes >= 0).sum())


def find_id(table: Table, cells: dict[str, Cells], lang: str) -> str | None:
    """The column that is meant to identify the records, though it may fail to."""
    stem = record_word(table.name, lang)
    usable = [c.name for c in table.columns if c.kind in ("text", "number")]
    names = {header_words(name, lang): name for name in reversed(usable)}
    own = [ID_WORDS[0], *(f"{stem}_{word}" for word in (*ID_WORDS, "no", "number", "code"))]
    first = header_words(table.columns[0].name, lang)
    leading = [first] if first.rpartition("_")[2] in (*ID_WORDS, *_ITEM_CODES) else []
    found = (names[words] for words in (*own, *leading, *ID_WORDS) if words in names)
    return next((name for name in found if distinctness(cells[name]) > 0.5), None)


def find_key(table: Table, cells: dict[str, Cells], lang: str) -> tuple[str, ...]:
    name = find_id(table, cells, lang)
    return (name,) if name and distinctness(cells[name]) == 1 else ()


def find_label(
    table: Table, cells: dict[str, Cells], references: set[str], lang: str
) -> tuple[str, ...]:
    """`references` are the columns that hold lists or point to another table."""
    stem = record_word(table.name, lang)
    names = {
        header_words(column.name, lang): column.name
        for column in table.columns
        if column.name not in references
    }
    texts = {words: name for words, name in names.items() if table.column(name).kind == "text"}
    last = stem.rpartition("_")[2]
    usual = [NAME_WORDS[0], "full_name", *(f"{s}_{w}" for s in (stem, last) for w in NAME_WORDS)]
    # A name that fills a large table again and again belongs to something else.
    named = {w: n for w, n in names.items() if not table.size or distinctness(cells[n]) >= 0.1}
    if found := next((named[words] for words in usual if words in named), None):
        return (found,)
    parts = tuple(_name_part(texts, words) for words in (_FIRST_NAMES, _LAST_NAMES))
    if all(parts):
        return parts
    if stem in texts and (not table.size or distinctness(cells[texts[stem]]) > 0.5):
        return (texts[stem],)
    if found := next((named[words] for words in NAME_WORDS if words in named), None):
        return (found,)
    return _likeliest_label(table, cells, texts, lang)


def _name_part(texts: dict[str, str], usual: tuple[str, ...]) -> str:
    exact = (texts[words] for words in usual if words in texts)
    endings = tuple(f"_{words}" for words in usual[:-1])
    prefixed = [name for words, name in texts.items() if words.endswith(endings)]
    return next(exact, prefixed[0] if len(prefixed) == 1 else "")


def _likeliest_label(
    table: Table, cells: dict[str, Cells], texts: dict[str, str], lang: str
) -> tuple[str, ...]:
    own_id = find_id(table, cells, lang)
    distinct = {
        words: distinctness(cells[name]) if table.size else 1
        for words, name in texts.items()
        if name != own_id and _could_name(words, cells[name])
    }
    # Twin columns, such as home_side and away_side, hold facts.
    endings = Counter(words.rpartition("_")[2] for words in texts if "_" in words)
    best = max(distinct.values(), default=0)
    vague = [w for w in distinct if w.rpartition("_")[2] in _VAGUE_NAMES and distinct[w] > 0.6]
    single = [w for w in distinct if endings[w.rpartition("_")[2]] < 2 or distinct[w] == 1]
    least = max(0.85 * best, 0.8 if own_id else 0.65)
    found = vague or [words for words in single if table.size and distinct[words] >= least]
    return (texts[found[0]],) if found else ()


def _could_name(words: str, cells: Cells) -> bool:
    texts = cells.sample(50)
    is_long = sum(len(text.split()) for text in texts) > 12 * len(texts)
    is_code = texts and all(re.search(r"://|@|^[\W\d]*$", text) for text in texts)
    return not (is_long or is_code or read_header(words).is_id or read_header(words).is_code)


def find_type(table: Table, cells: dict[str, Cells], lang: str) -> str:
    """What one record is called: by its name column if that says, or else by its table."""
    stem = record_word(table.name, lang)
    naming = table.label or table.key
    is_confirmed = any(header_words(name, lang).startswith(f"{stem}_") for name in table.key)
    if len(naming) == 1 and not is_confirmed:
        words = header_words(naming[0], lang).split("_")
        called = "_".join(word for word in words if word not in (*_VAGUE_NAMES, *ID_WORDS, "row"))
        if called not in _QUALIFIERS and (not stem or distinctness(cells[naming[0]]) >= 0.8):
            return singular(called, lang)
    return stem or ITEM
