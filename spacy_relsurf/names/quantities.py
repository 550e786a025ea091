"""Years, decades, dates and amounts, as people say and type them."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..graph.schema import ValueKind
from ..lang import load_language
from ..lang.normalize import fold
from ..values.days import ANY, pack
from ..values.units import MINUTES
from .spelling import Spelling

_NUMBER = re.compile(r"(\d{1,18}(?:\.\d{1,18})?)([a-z]*)")
_JOINED = re.compile(r"[/:]|\d[-–]")  # two numbers in one token
_FIRST_YEAR, _LAST_YEAR = 1000, 2199


class Quantity(NamedTuple):
    """The closed range that some tokens stand for, in the units of `Graph.values`."""

    start: int
    end: int
    kind: ValueKind
    low: float  # NaN where no one range fits, as for a month of any year
    high: float
    currency: str = ""


class _Word(NamedTuple):
    text: str
    start: int
    end: int
    number: float | None = None
    suffix: str = ""


_NOTHING = _Word("", 0, 0)


class QuantityReader:
    def __init__(self, spelling: Spelling) -> None:
        self.spelling = spelling
        self.language = language = load_language(spelling.lang)
        self.months = {
            fold(name): n for n, names in enumerate(language.months, 1) for name in names.split()
        }
        self.decades = {fold(name): 10 * n for n, name in enumerate(language.decades, 2)}
        self._date_words = {*self.months, *language.date_links}
        self._halves = [half.split() for half in language.halves]
        self.currencies = {
            word: sign for sign, words in language.currencies.items() for word in words
        }
        # The words that can carry on a quantity, besides those that may hold one.
        self.units = {"s", *language.scales, *self.currencies, *map(spelling.word, MINUTES)}
        self.units |= {half[0] for half in self._halves}

    def may_hold_one(self, word: str) -> bool:
        return word[:1].isdecimal() or word in self.months or word in self.decades

    def __call__(self, tokens: Sequence[str], spelled: Sequence[str]) -> list[Quantity]:
        """`spelled` is `Spelling.words(tokens)`. Readings of the same tokens come side by side."""
        first = next((i for i, word in enumerate(spelled) if self.may_hold_one(word)), len(spelled))
        words, found, position = self._words(tokens, spelled, first), [], 0
        while position < len(words):
            if not self.may_hold_one(words[position].text):
                position += 1
                continue
            ahead = [*words[position : position + 8], *[_NOTHING] * 8]
            here = [*self._dates(ahead), *self._amounts(ahead, tokens)]
            end = max((quantity.end for quantity in here), default=0)
            found += [quantity for quantity in here if quantity.end == end]
            position += 1
            while position < len(words) and words[position].start < end:
                position += 1
        return found

    def _words(self, tokens: Sequence[str], spelled: Sequence[str], first: int) -> list[_Word]:
        words: list[_Word] = []
        for i in range(first, len(tokens)):
            token, text = tokens[i], spelled[i]
            if not text:
                if words and token[:1].isalpha():  # the rest of a spoken number
                    words[-1] = words[-1]._replace(end=i + 1)
            elif not text[0].isdecimal():
                words.append(_Word(text, i, i + 1))
            else:
                if self.language.decimal_mark == "," and token[0].isdecimal():
                    text = fold(token.replace(".", "").replace(",", "."))
                match = _NUMBER.fullmatch(text)
                if match and not _JOINED.search(token):
                    sign = -1 if token[0] in "-−" else 1
                    words.append(_Word(text, i, i + 1, sign * float(match[1]), match[2]))
                else:
                    words.append(_Word(text, i, i + 1))
        return words

    def _dates(self, ahead: list[_Word]) -> Iterator[Quantity]:
        first, second = ahead[:2]
        century = 100 * _whole(first, 15, 20)
        if (decade := self.decades.get((second if century else first).text)) is not None:
            year = (century or 1900) + decade
            yield _years(first.start, (second if century else first).end, year, year + 9)
            return
        year, length = self._year(ahead)
        short = _figure(first, 10, 90)
        if start := (year or (short and (1900 if short > 20 else 2000) + short)):
            last, after = ahead[max(length, 1) - 1], ahead[max(length, 1)]
            if start % 10 == 0 and "s" in (last.suffix, after.text):
                end = last.end if last.suffix else after.end
                yield _years(first.start, end, start, start + 9)
                return
        if first.number is None or second.number is not None or second.text in self._date_words:
            yield from self._days(ahead)
        if year and not ahead[length - 1].suffix:
            yield _years(first.start, ahead[length - 1].end, year, year)

    def _year(self, ahead: list[_Word]) -> tuple[int, int]:
        """The year that the words begin with and how many words it takes, or zeros."""
        first, second, third = ahead[:3]
        if year := _figure(first, _FIRST_YEAR, _LAST_YEAR):
            return year, 1
        century = 100 * _whole(first, 15, 20)
        if century and (rest := _whole(second, 10, 99)) and second.start == first.end:
            return century + rest, 2
        if century and second.text in self.language.zeros and (rest := _whole(third, 1, 9)):
            return century + rest, 3
        return 0, 0

    def _days(self, ahead: list[_Word]) -> Iterator[Quantity]:
        words = [word for word in ahead if word.text not in self.language.date_links]
        first, second, third = words[:3]
        days = [_figure(word, 1, 31) for word in words[:3]]
        if (year := _whole(first, _FIRST_YEAR, _LAST_YEAR)) and _whole(second, 1, 12) and days[2]:
            date = pack(year, days[1], days[2])
            yield Quantity(first.start, third.end, "date", date, date)
            return
        if first.text in self.months:
            month = self.months[first.text]
            day = days[1] if self._year(words[2:])[0] or not self._year(words[1:])[0] else 0
        elif second.text in self.months and days[0]:
            month, day = self.months[second.text], days[0]
        elif days[0] and days[1] and self._year(words[2:])[0] and min(days[:2]) <= 12:
            # In figures, the order of day and month is clear only if one is past 12.
            month, day = sorted(days[:2]) if max(days[:2]) > 12 else (0, days[0])
        else:
            return
        used = 2 if day else 1
        year, length = self._year(words[used:])
        low = pack(year, month, day) if year and month else math.nan
        if day or year or first.text not in self.language.function_words:
            end = words[used + length - 1].end
            yield Quantity(first.start, end, "date", low, low if day else low + ANY)

    def _amounts(self, ahead: list[_Word], tokens: Sequence[str]) -> Iterator[Quantity]:
        first = ahead[0]
        scales, minutes = self.language.scales, MINUTES
        if first.number is None or (first.suffix and first.suffix not in (*scales, *minutes)):
            return
        amount, used = first.number * scales.get(first.suffix, 1), 1
        for half in self._halves:
            if (
                ahead[1].text == half[0]
                and [word.text for word in ahead[1 : 1 + len(half)]] == half
            ):
                amount, used = amount + 0.5, 1 + len(half)
        after = ahead[used]
        is_spoken_scale = after.number in (1e3, 1e6, 1e9) and tokens[after.start].isalpha()
        if is_spoken_scale or after.text in scales:
            amount, used = amount * (after.number or scales[after.text]), used + 1
        unit, end = ahead[used], ahead[used - 1].end
        signs = [t for t in (*tokens[: first.start][-1:], *tokens[end : end + 1]) if t in "$€£¥₹"]
        if first.suffix in minutes:
            amount *= minutes[first.suffix]
            yield Quantity(first.start, end, "duration", amount, amount)
        elif (step := minutes.get(tokens[unit.start].lower())) and unit.text:
            amount, end = amount * step, unit.end
            more, smaller = [word for word in ahead[used + 1 :] if word.text != "and"][:2]
            if more.number and minutes.get(smaller.text, math.inf) < step:
                amount, end = amount + more.number * minutes[smaller.text], smaller.end
            yield Quantity(first.start, end, "duration", amount, amount)
        elif signs:
            yield Quantity(first.start, end, "money", amount, amount, signs[0])
        elif unit.text in self.currencies:
            currency = self.currencies[unit.text]
            yield Quantity(first.start, unit.end, "money", amount, amount, currency)
        else:
            yield Quantity(first.start, end, "number", amount, amount)


def _whole(word: _Word, least: int, most: int) -> int:
    """The word's number if it is a plain whole one in this range, else 0."""
    return 0 if word.suffix else _figure(word, least, most)


def _figure(word: _Word, least: int, most: int) -> int:
    """The same, whatever its suffix."""
    number = word.number
    return int(number) if number is not None and least <= number <= most and not number % 1 else 0


def _years(start: int, end: int, first: int, last: int) -> Quantity:
    return Quantity(start, end, "date", pack(first), pack(last, ANY, ANY))
