"""The words of each language that say nothing about a subject."""

from functools import cache

import stopwordsiso

# Function words only. The usual long lists drop "computer", "web" and "research", which are subjects.
_ENGLISH = """
a about above across after again against ago all almost along already also although always am among an and another any
anybody anyone anything anyway are aren around as at be became because become becomes been before being below between
beyond both but by can cannot could couldn did didn do does doesn doing don done down during each eg either else enough
etc even ever every everybody everyone everything few for from further get gets getting got had hadn has hasn have haven
having he hence her here hers herself him himself his how however i ie if in indeed instead into is isn it its itself
just least less let ll many may maybe me might mine more most much must my myself neither never no nobody none nor not
nothing now of off often on once one only onto or other others otherwise our ours ourselves out over own per perhaps
quite rather re really s said same say says several shall she should shouldn since so some somebody someone something
sometimes still such t than that the their theirs them themselves then there therefore these they this those though
through throughout thus to together too toward towards under unless until up upon us ve very via was wasn we well were
weren what whatever when whenever where whereas whether which while who whoever whom whose why will with within without
would wouldn yes yet you your yours yourself yourselves won't ain't
"""


@cache
def stop_words(language: str) -> frozenset[str]:
    """In lower case; empty for a language that has no list."""
    if language == "en":
        return frozenset(_ENGLISH.split())
    return frozenset(word.lower() for word in stopwordsiso.stopwords(language))


@cache
def listed_languages() -> list[str]:
    """The languages that have a list, English first."""
    return ["en", *sorted(set(stopwordsiso.langs()) - {"en"})]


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
