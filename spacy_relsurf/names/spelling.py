"""The form in which names and questions meet: folded, abbreviated, numbers as digits."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby

from text_to_num import alpha2digit

from ..lang import load_language
from ..lang.normalize import fold, split_words

_NUMBER_LANGUAGES = frozenset({"de", "en", "es", "fr", "it", "nl", "pt"})  # those of text2num
_ROMAN = "ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx"
# A lone letter is seldom a numeral, so V and X get aliases instead.
_NUMERALS = {word: str(n) for n, word in enumerate(_ROMAN.split(), 2) if len(word) > 1}
_MAX_CACHED_WORDS = 50_000


@dataclass
class Spelling:
    """Saved with the index, so that a later language file can't change what its keys mean."""

    lang: str
    short_forms: dict[str, str]
    number_links: list[str]  # words that may stand inside a spoken number
    _cache: dict[str, str] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, lang: str) -> "Spelling":
        language = load_language(lang)
        return cls(lang, {**_NUMERALS, **language.short_forms}, language.number_links)

    def word(self, token: str) -> str:
        word = self._cache.get(token)
        if word is None:
            if len(self._cache) > _MAX_CACHED_WORDS:
                self._cache.clear()
            word = self._cache[token] = self.spelled(token)
        return word

    def spelled(self, token: str) -> str:
        """The same, for a caller with a cache of its own."""
        word = fold(token)
        if word in self.short_forms:
            return self.short_forms[word]
        if word.isalpha() and (digits := self._digits(token.lower()))[:1].isdecimal():
            return fold(digits)
        return word

    def words(self, tokens: Sequence[str]) -> list[str]:
        """One word a token. A number of several tokens stands at its first, and "" at the rest."""
        words = [self.word(token) for token in tokens]
        spoken = [
            word[:1].isdecimal() and token[:1].isalpha()
            for word, token in zip(words, tokens, strict=True)
        ]
        if sum(spoken) > 1:
            self._join_numbers(tokens, words, spoken)
        return words

    def key(self, text: str) -> str:
        """Spaces are left out, since people and recognisers split names in many ways."""
        return "".join(self.words(split_words(text)))

    def _join_numbers(self, tokens: Sequence[str], words: list[str], spoken: list[bool]) -> None:
        inside = [
            spoken[i]
            or (token.lower() in self.number_links and 0 < i < len(tokens) - 1 and spoken[i - 1])
            for i, token in enumerate(tokens)
        ]
        for is_number, group in groupby(range(len(tokens)), inside.__getitem__):
            run = list(group) if is_number else []
            while len(run) > 1:
                length, digits = self._longest_number([tokens[i].lower() for i in run[:12]])
                if length > 1:
                    words[run[0] : run[length - 1] + 1] = [digits, *[""] * (length - 1)]
                run = run[length:]

    def _longest_number(self, tokens: list[str]) -> tuple[int, str]:
        for length in range(len(tokens), 1, -1):
            digits = self._digits(" ".join(token for token in tokens[:length] if token != "-"))
            if " " not in digits and tokens[length - 1] not in self.number_links:
                return length, fold(digits.replace(",", "."))
        return 1, ""

    def _digits(self, text: str) -> str:
        return alpha2digit(text, self.lang, 0) if self.lang in _NUMBER_LANGUAGES else text

    def to_state(self) -> list:
        return [self.lang, self.short_forms, self.number_links]
