"""The words of each language that say nothing about a subject."""

import tomllib
from functools import cache
from importlib.resources import files

_LONGEST_UNCHECKED = 3  # letters; the longer words of general lists include subjects, such as "work" and "money"
_LAST_ALPHABET = "\u0530"  # in the scripts after Cyrillic, three letters are a whole noun


@cache
def _function_words() -> dict[str, str]:
    return tomllib.loads(files("antmap.text").joinpath("function_words.toml").read_text("utf-8"))


@cache
def stop_words(language: str) -> frozenset[str]:
    """In lower case; empty for a language that has no list."""
    if language in _function_words():
        return frozenset(_function_words()[language].split())
    import stopwordsiso

    listed = map(str.lower, stopwordsiso.stopwords(language))
    return frozenset(word for word in listed if len(word) <= _LONGEST_UNCHECKED - (word >= _LAST_ALPHABET))


# Words that stay in the vectors, where they can tell kinds of pages apart, and that would say nothing in a name.
FILLER = frozenset(
    """
    able according actually appreciated article articles available best better big called click com come comes day days
    edu etc example find first give given go going good great help hi home homepage htm html http https include includes
    including info information know known last like link links look looking lot made make makes making mr mrs ms need
    official offers org page pages people please provide provides providing put see seems site sites take tell thank
    thanks thing things think three time told try two use used uses using want way website welcome writes wrote www year
    years
    """.split()
)

# The words by which a site leads its readers around, in the commonest languages.
NAVIGATION = frozenset(
    """
    appendix chapter contents footnotes menu navigation next overview permalink prev previous section skip synopsis toc
    kapitel abschnitt inhalt weiter zurück chapitre précédent suivant sommaire capítulo sección siguiente capitolo
    """.split()
)
