"""Values as people say them. In a question, each is marked until `noise.finish` writes it out."""

import math
from random import Random

from .english import plural, spell
from .grammar import pick, say
from .schema import Attribute

MONTHS = "january february march april may june july august september october november december"
_MONTHS = MONTHS.split()
_DECADES = {5: "fifties", 6: "sixties", 7: "seventies", 8: "eighties", 9: "nineties"}
ORDINALS = ["second", "third", "fourth", "fifth"]
_RANGES = {"number": (1, 100), "money": (5, 900), "duration": (5, 200), "year": (1980, 2025)}


def mark(text: str, said: str = "", exact: bool = True) -> str:
    """`said` is the form that the question uses. A value that is not `exact` may be misspelt."""
    return f"⟦{said or text}¦{text}¦{'' if exact else '?'}⟧".replace(" ", "\x1f")


def quote(text: str) -> str:
    return f'"{text}"'


def text_value(rng: Random, attribute: Attribute, value: tuple[str, ...]) -> tuple[str, str, str]:
    """The words for a value, the column to test and the text to test it against.

    A full name in two columns gives both tests, the first of them as part of the column.
    """
    if "who" in attribute.notes and rng.random() < 0.18:
        parts = value if len(value) > 1 else value[0].split()
        if len(parts) == 2:
            which = int(rng.random() < 0.6)
            column = attribute.columns[which % len(attribute.columns)]
            return mark(parts[which], exact=False), column, parts[which]
    said = " ".join(mark(part, exact=False) for part in value)
    first = f"{attribute.columns[0]} = {quote(value[0])} and " * (len(value) > 1)
    return said, first + attribute.columns[-1], value[-1]


def pluralised(text: str) -> str:
    return mark(text, plural(text), exact=False)


def count_word(rng: Random, choices: tuple[int, ...] = (2, 3, 3, 3, 4, 5, 5, 5, 10, 10, 20)) -> str:
    number = pick(rng, choices) if rng.random() < 0.94 else rng.randint(2, 25)
    return spell(number) if rng.random() < 0.3 else str(number)


def ordinal(rng: Random) -> str:
    return pick(rng, [*ORDINALS, "second", "second", "third", "2nd", "3rd", "4th", "10th"])


def amounts(rng: Random, attribute: Attribute, count: int = 1, scale: int = 1) -> list[str]:
    """Round amounts in the column's range, in rising order and in one style."""
    spec = attribute.spec
    low, high = (
        _RANGES[spec.kind] if spec.low is None or spec.high is None else (spec.low, spec.high)
    )
    drawn = sorted(rng.uniform(low, high) * scale for _ in range(count))
    digits = pick(rng, (1, 1, 2, 2, 3))
    style = rng.random()
    sign = pick(rng, ("$", "$", "£", "€", " dollars", " pounds", " euros", " bucks"))
    texts = []
    for number in drawn:
        number = round(number, digits - 1 - math.floor(math.log10(abs(number) or 1)))
        whole = high - low > 12 or not (low % 1 or high % 1 or spec.kind == "money")
        number = round(number, 0 if whole else 2)
        text = _number(number, style)
        if spec.kind == "duration":
            text = _duration(rng, int(number))
        elif spec.kind == "money" and (style * 100) % 1 < 0.35:
            text = text + sign if sign[0] == " " else sign + text if text[0].isdigit() else text
        elif {"percent", "pct"} & set(" ".join(attribute.names).split()) and style < 0.6:
            text += pick(rng, ("%", " percent"))
        texts.append(text)
    return texts


def _number(number: float, style: float) -> str:
    if number % 1:
        return f"{number:.12g}"
    whole = int(number)
    if style < 0.1 and whole >= 0 and len(spell(whole).split()) < 4:
        return spell(whole)
    if style < 0.4 and whole >= 10**6:
        return f"{whole / 10**6:g}" + (" million" if style < 0.3 else "m")
    if style < 0.3 and whole >= 1000 and not whole % 100:
        return f"{whole / 1000:g}k"
    return f"{whole:,}" if style > 0.85 else str(whole)


def _duration(rng: Random, minutes: int) -> str:
    if minutes >= 55 and rng.random() < 0.5:
        hours = round(minutes / 60)
        if hours == 1:
            return pick(rng, ("an hour", "1 hour", "one hour", "an hour and a half"))
        return f"{pick(rng, (hours, spell(hours)))} hours"
    return f"{minutes} {pick(rng, ('minutes', 'minutes', 'mins', 'min'))}"


def periods(rng: Random, attribute: Attribute, count: int = 1) -> list[tuple[str, str]]:
    """Periods of one form in rising order, each with the preposition that goes before it."""
    spec, form = attribute.spec, rng.random()
    if spec.kind == "year" or "born" in attribute.notes.get("was", ()):
        low, high = int(spec.low or 1960), int(spec.high or 2024)
        years = sorted(rng.sample(range(low, max(high, low + 3) + 1), count))
        if count == 1 and form < 0.18 and high - low > 15:
            return [("in", _decade(rng, years[0]))]
        if count == 1 and form < 0.25 and high > 2019:
            return [("", pick(rng, ("last year", "this year")))]
        return [("in", str(year)) for year in years]
    year = rng.randint(2012, 2026)
    months = [_MONTHS[number] for number in sorted(rng.sample(range(12), count))]
    months = [month[:3] for month in months] if rng.random() < 0.12 else months
    if form < 0.28:
        return [("in", str(year + step)) for step in range(count)]
    if form < 0.46:
        return [("in", month) for month in months]
    if form < 0.58:
        joint = pick(rng, (" ", " ", " ", " ", " of "))
        return [("in", f"{month}{joint}{year}") for month in months]
    if form < 0.66:
        shape = pick(
            rng, ("q{0}", "q{0} {2}", "q{0} {2}", "the {1} quarter", "the {1} quarter of {2}")
        )
        quarters = sorted(rng.sample(range(4), count))
        return [("in", shape.format(q + 1, ["first", *ORDINALS][q], year)) for q in quarters]
    if form < 0.77:
        shape = pick(rng, _DAYS)
        return [("on", _day(rng, shape, month, year)) for month in months]
    if count > 1:
        unit = pick(rng, ("year", "month", "week", "quarter"))
        return [("", f"last {unit}"), ("", f"this {unit}")]
    if form < 0.93:
        return [("", say(rng, "period.relative"))]
    unit = pick(rng, ("days", "days", "weeks", "months", "years"))
    size = count_word(rng, (7, 10, 14, 30, 30, 60, 90) if unit == "days" else (2, 3, 4, 5, 6, 12))
    return [("over", f"the {pick(rng, ('last', 'last', 'past', 'past', 'next'))} {size} {unit}")]


_DAYS = (
    "{d} {month} {y}",
    "{month} {d} {y}",
    "{month} {d}, {y}",
    "{month} {th}",
    "{d} {month}",
    "the {th} of {month}",
    "{th} {month} {y}",
    "{y}-{m:02}-{d:02}",
    "{m}/{d}/{y}",
)


def _day(rng: Random, shape: str, month: str, year: int) -> str:
    day = rng.randint(1, 28)
    ending = {1: "st", 2: "nd", 3: "rd"}.get(day % 20, "th")
    number = 1 + [each[:3] for each in _MONTHS].index(month[:3])
    return shape.format(d=day, th=f"{day}{ending}", month=month, m=number, y=year)


def _decade(rng: Random, year: int) -> str:
    tens = year % 100 // 10
    if 1950 <= year < 2000 and rng.random() < 0.6:
        return "the " + pick(rng, (_DECADES[tens], f"{tens}0s"))
    return f"the {year // 10}0s"
