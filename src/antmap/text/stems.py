"""A word's term: lower case, stop words and stems, in one language."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import Stemmer

from antmap.common.settings import Settings
from antmap.text.pieces import lower, lowered_words
from antmap.text.stop_words import FILLER, stop_words

_LONGEST_TERM = 40  # letters; longer ones are hashes and encoded data
_WITH_DOTLESS_I = ("tr", "az")
FIRST_IDEOGRAPH = "\u3400"


def _lowered(words: Iterable[str], language: str) -> list[str]:
    if language in _WITH_DOTLESS_I:
        words = (word.replace("I", "ı") for word in words)
    return list(map(lower, words))


def _stems(words: list[str], language: str) -> list[str]:
    try:
        stems: list[str] = Stemmer.Stemmer(language, 0).stemWords(words)
    except KeyError:
        stems = words
    # Foreign names are spelled with either I, and few keyboards have both.
    return [stem.replace("ı", "i") for stem in stems] if language in _WITH_DOTLESS_I else stems


@dataclass(frozen=True)
class TermRules:
    is_plain: bool = False  # as in the paper: no stems, and nothing left out but stop words
    ignored: Sequence[str] = ()  # in all their forms and in every language
    stored_stop_words: Mapping[str, list[str]] = field(default_factory=dict)  # an atlas keeps to those it was made with

    def stop_words(self, language: str) -> frozenset[str]:
        return frozenset(self.stored_stop_words.get(language) or stop_words(language))

    def terms(self, words: Iterable[str], language: str) -> list[str]:
        """The term of each word, or "" for one that says nothing."""
        lowered = _lowered(words, language)
        stops = self.stop_words(language)
        if self.is_plain:
            stops |= set(self.ignored)
            return ["" if word in stops else word for word in lowered]
        # The longest part is the word in "Alzheimer's" and in "l'hôtel".
        bases = [word if "'" not in word or word in stops else max(word.split("'"), key=len) for word in lowered]
        bases = [
            base
            if (1 < len(base) <= _LONGEST_TERM or base >= FIRST_IDEOGRAPH) and not (base in stops or base.isdigit())
            else ""
            for base in bases
        ]
        stems = _stems(bases, language)
        if not self.ignored:
            return stems
        ignored = set(_stems([max(word.split("'"), key=len) for word in self.ignored], language))
        return ["" if term in ignored else term for term in stems]


def term_rules(settings: Settings, stored_stop_words: Mapping[str, list[str]] | None = None) -> TermRules:
    ignored = lowered_words([*settings.stop_words, settings.query or ""])
    if settings.query is not None:  # in a snippet, "official site" would weigh as much as the subject
        ignored += sorted(FILLER)
    return TermRules(settings.paper is not None, ignored, stored_stop_words or {})
