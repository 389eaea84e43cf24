"""What reading learns from a pile. An atlas keeps it, so that later pages are read as the first were."""

from dataclasses import dataclass

import Stemmer
from icu4py import icu_version

from antmap.common.arrays import Ints
from antmap.common.version import READING_VERSION, __version__
from antmap.records.regression import Regression
from antmap.text.language import Languages
from antmap.text.templates import Templates


@dataclass(frozen=True, kw_only=True)
class ReadingRules:
    templates: Templates
    widgets: Ints  # the hashes of lines that many sites share
    languages: Languages
    stop_words: dict[str, list[str]]  # by language
    encoder: str  # the name or folder of the sentence encoder that is in use, or ""
    regression: Regression | None = None  # stands in for the encoder, if that saw only a sample of the pile
    versions: dict[str, str]  # of all that decides how pages are read


def installed_versions() -> dict[str, str]:
    return {"antmap": __version__, "reading": READING_VERSION, "stemmer": Stemmer.version(), "ICU": icu_version}
