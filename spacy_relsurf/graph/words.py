"""Headers, file names and IRIs read as words."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable
from functools import lru_cache

import regex

from ..lang.lexical import is_in_dictionary, load_words, written_lemma


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


ITEM = "item"  # the type of things that nothing else names

# What headers say of a table's layout, in any domain. The first of a kind is the surest.
NAME_WORDS = ("name", "title", "label", "nom", "nombre", "nome", "naam", "titel", "titre", "título")
ID_WORDS = ("id", "sku", "uuid", "guid", "identifier", "ref", "uri", "iri")
ALIAS_WORDS = ("alias", "aliases", "aka", "also_known_as", "synonyms", "other_names")
CODE_WORDS = word_set(
    "zip zipcode postcode postal plz code phone telephone tel fax mobile isbn issn ean upc gtin "
    "barcode vin serial id sku version"
)
TIME_WORDS = word_set(
    "year years date since born died birth death founded released published created opened built "
    "joined hired jahr datum año fecha année anno"
)
MEASURE_WORDS = word_set(
    "price cost amount count total number quantity size length width height weight area score "
    "points rank salary rent distance"
)
MONEY_WORDS = word_set(
    "price cost amount total subtotal salary rent revenue sales fee balance paid payment profit "
    "income value net gross tax spend budget debit credit"
)
# Headers of a column that points to another record, though not by its type.
ROLE_WORDS = word_set("manager supervisor boss parent reports mentor")
# File names that say nothing of what the rows are.
BLAND_WORDS = word_set(
    "data dataset table sheet export list catalog catalogue file graph triples kb db database "
    "input output all my new old final copy untitled sample tmp"
)
LINKING_WORDS = word_set("has have is was in of on at by to for from the a with")

_WORD_BREAK = regex.compile(
    r"(?<=[\p{Ll}\d])(?=\p{Lu}\p{Ll})|(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})"
)
_SYMBOLS = str.maketrans(
    {"$": " usd ", "€": " eur ", "£": " gbp ", "%": " percent ", "#": " number "}
)
_PLURALS = {"people": "person", "children": "child", "men": "man", "women": "woman"}


@lru_cache(1 << 14)
def snake_case(text: str) -> str:
    """`releaseYear`, `Release Year` and `release-year` all give release_year."""
    text = unicodedata.normalize("NFKC", text).translate(_SYMBOLS).replace("(s)", "s")
    return "_".join(regex.findall(r"[\p{L}\p{M}\p{N}]+", _WORD_BREAK.sub(" ", text).lower()))


def part_words(name: str) -> str:
    """An English header written with no breaks, as databases do: listprice gives list_price."""
    if len(name) < 7 or not name.isalpha() or is_in_dictionary(name, "en"):
        return name
    zipf = load_words("en").zipf

    def rarer(cut: int) -> float:
        return min(zipf(name[:cut]), zipf(name[cut:]))

    cut = max(range(3, len(name) - 2), key=rarer)
    is_compound = rarer(cut) > 4 and zipf(name) < 2
    return f"{name[:cut]}_{name[cut:]}" if is_compound else name


@lru_cache(1 << 14)
def singular(name: str, lang: str) -> str:
    """A snake_case name with its last word in the singular."""
    *start, last = name.split("_")
    if lang == "en" and not last.endswith("s"):  # a lemma would turn "rating" into "rate"
        last = _PLURALS.get(last, last)
    elif last:
        # Where nouns have capitals, the same letters without one may be a verb.
        lemmas = (written_lemma(form, lang) for form in (last, last.capitalize()))
        last = min(lemmas, key=len).lower()
    return snake_case("_".join([*start, last]))


def type_of_relation(name: str, lang: str) -> str:
    """What a relation's objects are called: has_tags gives tag."""
    words = name.split("_")
    while len(words) > 1 and words[0] in LINKING_WORDS:
        del words[0]
    if len(words) > 1 and words[-1] in ("name", "names"):
        del words[-1]
    # In other languages the lemma of a participle or an adjective would be a different word.
    return singular("_".join(words), lang) if lang == "en" else "_".join(words)


def stem_words(stem: str) -> str:
    """The telling words of a file's name: `All Items 2024 (copy)` gives items."""
    words = snake_case(re.sub(r"\bv\d+|\d+", " ", stem.replace("_", " "))).split("_")
    return "_".join(word for word in words if word not in BLAND_WORDS)


def shared_word(names: Iterable[str], position: int) -> str | None:
    """The word that most of the compound names start (0) or end (-1) with, if two or more do."""
    words = Counter(name.split("_")[position] for name in sorted(names) if "_" in name)
    return next((w for w, n in words.most_common() if n > 1 and w not in LINKING_WORDS), None)


def unused(name: str, taken: Collection[str]) -> str:
    numbered = (f"{name}_{number}" for number in range(2, len(taken) + 3))
    return name if name not in taken else next(other for other in numbered if other not in taken)
