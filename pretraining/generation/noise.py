"""Writes out a dialogue as it might be typed or heard, and points its plans at the words used."""

import re
from random import Random

from .grammar import Unfit, pick, say

_MARK = re.compile(r"⟦(.*?)¦(.*?)¦(\??)⟧")
_QUOTED = re.compile(r'"([^"]*)"')
_SMALL = frozenset(("the", "a", "an", "is", "are", "do", "does", "of", "was", "were"))
_QUESTION = re.compile(r"(wh(at|ich|o|en|ere)|how)\b")
_COMMAND = re.compile(r"(show|list|give|find|get|tell|display|sort|rank|count|compare|pull)\b")


def finish(rng: Random, turns: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Raises Unfit if a plan quotes a value that the dialogue has not said."""
    formal, said, done = rng.random() < 0.22, {}, []

    def write(found: re.Match[str]) -> str:
        text = found[1].replace("\x1f", " ")
        text = text if formal else text.lower()
        if found[3] and rng.random() < 0.035:
            text = _misspell(rng, text)
        said[found[2].replace("\x1f", " ")] = text
        return text

    def point(found: re.Match[str]) -> str:
        if found[1] not in said:
            raise Unfit
        return f'"{said[found[1]]}"'

    for text, plan in turns:
        text = _roughen(rng, " ".join(text.split(" ")).strip(), formal)
        text = _MARK.sub(write, re.sub(r"(?<!\S)a (?=⟦?[aeioAEIO][a-z])", "an ", text))
        text = text[:1].upper() + text[1:] if formal else text.lower()
        if _QUESTION.match(text.lower()) and rng.random() < (0.85 if formal else 0.12):
            text += "?"
        elif formal and rng.random() < 0.3:
            text += "."
        done.append((text, _QUOTED.sub(point, plan)))
    return done


def _roughen(rng: Random, text: str, formal: bool) -> str:
    words = [word for word in text.split(" ") if word]
    words = [word for i, word in enumerate(words) if not i or word != words[i - 1] or "⟦" in word]
    chance = rng.random()
    if chance < 0.07 and not formal:
        words = [word for word in words if word not in _SMALL or rng.random() < 0.25] or words
    elif chance < 0.1:
        place = rng.randrange(len(words))
        if words[place].isalpha():
            words[place] = _misspell(rng, words[place])
    text = " ".join(words).replace(" ,", "," if formal or rng.random() < 0.4 else "")
    text = text.replace(" 's", "'s")
    if not formal and rng.random() < 0.25:
        text = re.sub(r"(?<=\b(?:what|.don|.isn|aren|didn))'(?=[st]\b)", "", text)
    if rng.random() < 0.09:
        question = text if _QUESTION.match(text) else None
        text = say(
            rng, "aside", q=text, question=question, command=text if _COMMAND.match(text) else None
        )
    return " ".join(text.split(" ")).replace("  ", " ").replace(" ,", ",")


def _misspell(rng: Random, text: str) -> str:
    places = [i for i in range(2, len(text) - 1) if text[i - 1 : i + 2].isalpha()]
    if len(text) < 5 or not places:
        return text
    i = pick(rng, places)
    middles = (
        text[i + 1],
        text[i + 1] + text[i],
        text[i] * 2 + text[i + 1],
        pick(rng, "aeiosn") + text[i + 1],
    )
    return text[:i] + pick(rng, middles) + text[i + 2 :]
