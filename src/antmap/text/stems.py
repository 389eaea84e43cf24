"""A word's term: lower case, stop words and stems, in one language."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import Stemmer

from antmap.common.settings import Settings
from antmap.text.pieces import lowered_words
from antmap.text.stop_words import FILLER, stop_words

_LONGEST_TERM = 40  # letters; longer ones are hashes and encoded data
FIRST_IDEOGRAPH = "\u3400"


def _stemmer(language: str) -> Callable[[list[str]], list[str]]:
    try:
        stem: Callable[[list[str]], list[str]] = Stemmer.Stemmer(language, 0).stemWords
    except KeyError:
        return list
    return stem


@dataclass(frozen=True)
class TermRules:
    is_plain: bool = False  # as in the paper: no stems, and nothing left out but stop words
    ignored: Sequence[str] = ()  # in all their forms and in every language
    stored_stop_words: Mapping[str, list[str]] = field(default_factory=dict)  # an atlas keeps to those it was made with

    def stop_words(self, language: str) -> frozenset[str]:
        return frozenset(self.stored_stop_words.get(language) or stop_words(language))

    def terms(self, lowered: list[str], language: str) -> list[str]:
        """The term of each word, or "" for one that says nothing."""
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
        stem = _stemmer(language)
        if not self.ignored:
            return stem(bases)
        ignored = set(stem([max(word.split("'"), key=len) for word in self.ignored]))
        return ["" if term in ignored else term for term in stem(bases)]


def term_rules(settings: Settings, stored_stop_words: Mapping[str, list[str]] | None = None) -> TermRules:
    ignored = lowered_words([*settings.stop_words, settings.query or ""])
    if settings.query is not None:  # in a snippet, "official site" would weigh as much as the subject
        ignored += sorted(FILLER)
    return TermRules(settings.paper is not None, ignored, stored_stop_words or {})
