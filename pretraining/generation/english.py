"""Inflection, and numbers in words."""

import re
from functools import cache


def _table(text: str) -> dict[str, list[str]]:
    return {entry.split("/")[0]: entry.split("/")[1:] for entry in text.split()}


_VERBS = _table("""
    be/was/been beat/beat/beaten begin/began/begun bite/bit/bitten break/broke/broken breed/bred
    bring/brought build/built buy/bought catch/caught choose/chose/chosen come/came/come cost/cost
    cut/cut do/did/done draw/drew/drawn drink/drank/drunk drive/drove/driven eat/ate/eaten
    fall/fell/fallen feed/fed fight/fought find/found fly/flew/flown get/got give/gave/given
    go/went/gone grow/grew/grown have/had hit/hit hold/held keep/kept know/knew/known lay/laid
    lead/led leave/left lend/lent lie/lay/lain lose/lost make/made meet/met pay/paid put/put
    oversee/oversaw/overseen read/read ride/rode/ridden run/ran/run see/saw/seen sell/sold send/sent
    set/set shoot/shot sing/sang/sung sink/sank/sunk sit/sat sleep/slept sow/sowed/sown quit/quit
    speak/spoke/spoken spend/spent stand/stood swim/swam/swum take/took/taken teach/taught win/won
    wear/wore/worn write/wrote/written ship/shipped log/logged plan/planned stop/stopped dig/dug
    admit/admitted submit/submitted refer/referred emit/emitted tip/tipped control/controlled
    cancel/cancelled travel/travelled shop/shopped occur/occurred transfer/transferred
""")
_PLURALS = _table("""
    person/people child/children man/men woman/women staff/staff species/species series/series
    aircraft/aircraft fish/fish sheep/sheep shelf/shelves equipment/equipment hero/heroes
    volcano/volcanoes analysis/analyses diagnosis/diagnoses quiz/quizzes stock/stock
""")
_SINGULARS = {forms[0]: word for word, forms in _PLURALS.items()}
_DEGREES = _table("""
    good/better/best bad/worse/worst far/farther/farthest big/bigger/biggest hot/hotter/hottest
    wet/wetter/wettest thin/thinner/thinnest narrow/narrower/narrowest quiet/quieter/quietest
    shallow/shallower/shallowest pricey/pricier/priciest
""")
_AGREEMENT = {
    "~were": "was",
    "aren't": "isn't",
    "weren't": "wasn't",
    "don't": "doesn't",
    "haven't": "hasn't",
}
PREPOSITIONS = frozenset(
    re.findall(r"\w+", "by in on at to from of for with through into under over as after around")
)
NUMBERS = re.findall(
    r"\w+",
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen",
)
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]


def words(header: str) -> str:
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", header).lower().split())


def _with_s(word: str) -> str:
    if re.search(r"[^aeiou]y$", word):
        return word[:-1] + "ies"
    return word + ("es" if word.endswith(("s", "x", "ch", "sh")) else "s")


def is_plural(noun: str) -> bool:
    return noun.endswith("s") and not noun.endswith(("ss", "us", "is"))


@cache
def plural(noun: str) -> str:
    head, of, rest = noun.partition(" of ")
    start, space, last = head.rpartition(" ")
    if last in _PLURALS:
        last = _PLURALS[last][0]
    elif not is_plural(last) and last not in _SINGULARS:
        last = _with_s(last)
    return start + space + last + of + rest


def singular(noun: str) -> str:
    start, space, last = noun.rpartition(" ")
    if last in _SINGULARS:
        return start + space + _SINGULARS[last]
    if not is_plural(last):
        return noun
    if last.endswith("ies") and last not in ("movies", "calories", "cookies"):
        return noun[:-3] + "y"
    return noun[:-2] if last.endswith(("sses", "xes", "ches", "shes", "uses")) else noun[:-1]


@cache
def conjugate(phrase: str, form: str) -> str:
    """The form "s", "past", "participle" or "ing" of a phrase that starts with a verb."""
    verb, space, rest = phrase.partition(" ")
    known = _VERBS.get(verb)
    if form == "s":
        verb = {"have": "has", "do": "does", "go": "goes", "are": "is"}.get(verb) or _with_s(verb)
    elif form == "ing":
        if re.fullmatch(r"[^aeiou]+[aeiou][bgmnpt]", verb):
            verb += verb[-1]
        verb = re.sub(r"(?<!e)e$", "", re.sub("ie$", "y", verb)) + "ing"
    elif known:
        verb = known[0] if form == "past" else known[-1]
    else:
        verb = re.sub(r"(?<=[^aeiou])y$", "i", verb).removesuffix("e") + "ed"
    return verb + space + rest


def is_participle(word: str) -> bool:
    regular = word.endswith("ed") and not word.endswith("eed") and len(word) > 4
    return regular or word in ("born", "built", "sold", "paid", "made", "sent", "written", "held")


def agree(text: str, one: bool) -> str:
    """Makes each verb that is marked `~` agree with its subject."""
    if not one:
        return text.replace("~", "")
    for many, single in _AGREEMENT.items():
        text = text.replace(many, single)
    return re.sub(r"~(\w+)", lambda verb: conjugate(verb[1], "s"), text)


def degrees(adjective: str) -> tuple[str, str]:
    """The comparative and the superlative."""
    if adjective.startswith("well "):
        return "better" + adjective[4:], "best" + adjective[4:]
    if adjective.startswith("badly "):
        return "worse" + adjective[5:], "worst" + adjective[5:]
    first, space, rest = re.sub(r"^(high|low)ly ", r"\1 ", adjective).partition(" ")
    syllables = len(re.findall(r"[aeiouy]+", first.removesuffix("e")))
    if first in _DEGREES:
        more, most = _DEGREES[first]
    elif syllables == 1 or (syllables == 2 and first.endswith("y")):
        stem = re.sub(r"(?<=[^aeiou])y$", "i", first).removesuffix("e")
        more, most = stem + "er", stem + "est"
    else:
        more, most = "more " + first, "most " + first
    return more + space + rest, most + space + rest


def spell(number: int) -> str:
    if number < 20:
        return NUMBERS[number]
    if number < 100:
        return _TENS[number // 10 - 2] + (" " + NUMBERS[number % 10] if number % 10 else "")
    size, name = next(
        scale
        for scale in ((10**9, "billion"), (10**6, "million"), (1000, "thousand"), (100, "hundred"))
        if number >= scale[0]
    )
    whole, rest = divmod(number, size)
    return f"{spell(whole)} {name}" + (" " + spell(rest) if rest else "")
