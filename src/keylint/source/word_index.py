"""An inverted index that narrows a search for a substring to the few texts that may hold it."""

import re
from collections import defaultdict
from collections.abc import Mapping
from string import ascii_letters

# Digits separate tokens too, or tables of numbers would swamp the vocabulary.
_TO_TOKENS = bytes(byte if chr(byte) in ascii_letters + "_" or byte > 127 else ord(" ") for byte in range(256))
_TOKEN_WITH_ENDS = re.compile(rb"(?=((?:^| )[^ ]+ ?))")


class WordIndex:
    def __init__(self, texts: Mapping[str, bytes]) -> None:
        self._count = len(texts)
        self._holders: dict[bytes, list[str]] = defaultdict(list)
        for name, text in texts.items():
            for token in set(text.translate(_TO_TOKENS).split()):
                self._holders[token].append(name)
        self._vocabulary = b" %b " % b" ".join(self._holders)

    def candidates(self, word: bytes) -> set[str] | None:
        """The names of all texts that hold the word, and of some others. None if the word is too common to narrow."""
        found = (self._holders_of(part) for part in _TOKEN_WITH_ENDS.findall(word.translate(_TO_TOKENS)))
        narrowed = [names for names in found if names is not None]
        return set.intersection(*narrowed) if narrowed else None

    def _holders_of(self, part: bytes) -> set[str] | None:
        """For a part of a token. A space before or after it means that the token starts or ends there."""
        vocabulary, names, end = self._vocabulary, [], 0
        while (at := vocabulary.find(part, end)) >= 0:
            start, end = vocabulary.rfind(b" ", 0, at + 1) + 1, vocabulary.find(b" ", at + 1)
            names += self._holders[vocabulary[start:end]]
            if len(names) > self._count:
                return None
        return set(names)
