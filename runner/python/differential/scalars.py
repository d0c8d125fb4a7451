"""Varies numbers and texts, with the constants of the change and the values that the tests gave."""

from __future__ import annotations

import math
import re
from random import Random
from typing import Any

LARGEST = 10**18
LONGEST = 300
CHARACTERS = "aAbeEzZ019  ..,-_!?/:'\"\n\té€"
NUMBER = re.compile(r"-?\d{1,15}(\.\d{1,15})?")


class Scalars:
    def __init__(self, random: Random, constants: list[Any], given: list[Any]) -> None:
        self.random = random
        self.numbers = [each for each in constants if type(each) in (int, float) and abs(each) < LARGEST] or [0]
        self.texts = [each for each in constants if type(each) is str]
        self.given_numbers = [each for each in given if type(each) in (int, float) and abs(each) < LARGEST] or [1]
        self.given_texts = [each for each in given if type(each) is str and each] or ["a"]
        # A constant such as a pattern or a list of vowels matters by its parts.
        self.pieces = [piece for each in self.texts for piece in re.findall(r"\w+|\W", each)]

    def boundary(self) -> Any:
        return self.random.choice(self.numbers) + self.random.choice((-1, 0, 0, 1))

    def length(self) -> int:
        length = int(abs(self.boundary())) + self.random.choice((0, 0, 1))
        return length if length <= LONGEST and self.random.random() < 0.7 else self.random.randint(0, 12)

    def integer(self, value: int) -> int:
        choice, between = self.random.choice, self.random.randint
        ways = (
            lambda: value + choice((-1, 1)),
            lambda: value + between(-10, 10),
            lambda: between(0, 12),
            lambda: between(-3, 3),
            lambda: between(0, 10 ** between(2, 4)),
            lambda: choice((-value, value * 2, value // 2, value * 10, value * value, 0)),
            lambda: int(self.boundary()),
            lambda: int(choice(self.numbers)) * choice((-1, 2, 3, value)),
            lambda: int(choice(self.given_numbers)),
        )
        found: int = choice(ways)()
        return found if abs(found) <= max(LARGEST, abs(value)) else value

    def real(self, value: float) -> float:
        choice = self.random.choice
        value = value if math.isfinite(value) and abs(value) < LARGEST else 0.0
        ways = (
            lambda: self.integer(int(value)),
            lambda: self.integer(int(value)) + choice((0.5, -0.5, 0.25, 0.1)),
            lambda: value + choice((-1, 1)) * choice((0.001, 0.01, 0.1, 0.5, 1)),
            lambda: choice((-value, value * 2, value / 2, value / 10)),
            lambda: round(self.random.uniform(-10, 10), choice((1, 2, 3))),
            lambda: choice(self.numbers) + choice((0, 0, 0.01, -0.01, 0.5, -0.5)),
            lambda: choice(self.given_numbers),
        )
        return round(float(choice(ways)()), 9)

    def piece(self, text: str) -> str:
        """Something to put into a text."""
        choice = self.random.choice
        given = choice(self.given_texts)
        sources = [
            text,
            text,
            given,
            given.split(),
            CHARACTERS,
            CHARACTERS,
            self.texts,
            self.pieces,
            "".join(self.texts),
        ]
        piece: str = choice(choice([each for each in sources if each]))
        return piece

    def text(self, text: str) -> str:
        choice, between = self.random.choice, self.random.randint
        numbers = list(NUMBER.finditer(text))
        if numbers and self.random.random() < (0.7 if NUMBER.fullmatch(text) else 0.25):
            found = choice(numbers)
            number = self.real(float(found[0])) if found[1] else self.integer(int(found[0]))
            return f"{text[: found.start()]}{number}{text[found.end() :]}"
        start = choice((0, len(text), between(0, len(text)), between(0, len(text))))
        end, words = between(start, len(text)), text.split(" ")
        before, after = text[:start], text[start:]
        ways = (
            lambda: before + self.piece(text) + after,
            lambda: before + self.piece(text) + after,
            lambda: before + self.piece(text) * between(2, 4) + after,
            lambda: before + self.piece(text) + after[1:],
            lambda: before + after[1:],
            lambda: before + text[end:],
            lambda: text[start:end],
            lambda: text[:end] + after,
            lambda: before + after[:1].swapcase() + after[1:],
            lambda: choice((text.upper(), text.lower(), text.title(), text[::-1], text + text[::-1], "")),
            lambda: ((text or "a") * LONGEST)[: self.length()],
            lambda: " ".join(self.random.choices([*words, self.piece(text)], k=between(1, len(words) + 2))),
            lambda: "".join(self.random.choices(text or "ab", k=between(1, 8))),
            lambda: before + choice(self.given_texts)[between(0, 3) :],
            lambda: choice(self.texts or self.given_texts),
        )
        varied: str = choice(ways)()
        return varied[: max(LONGEST, len(text) + 20)]
