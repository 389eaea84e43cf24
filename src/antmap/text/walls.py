"""Pages that stand in for the real one: script shells, login walls, bot checks, soft 404s and redirects."""

import re
from collections.abc import Callable
from dataclasses import dataclass

TITLE_SEPARATOR = re.compile(r"\s+(?:[-–—·•»«/]|::|--)\s+|\s*[|｜]\s*")

_SHORT = 300  # characters: too few for a page that has content beside its notice
LONGEST_WALL = 800  # a notice with its advice; an article about such notices has more
_FIRST_BLOCKS = 3  # a notice comes first, or after a logo and a greeting
_SENTENCE_END = re.compile(r"(?<=[.!。])\s+")


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


# These must match a whole heading or sentence, so that an article about such pages is kept.
_NOT_FOUND = _any_of(
    r"\W*(?:(?:oops|sorry|whoops|error|fehler|erreur|http|404|410)\W*)*(?:404|"
    r"(?:(?:the|this|that) )?(?:requested )?(?:(?:page|file|article|content|document|product) )?"
    r"(?:you(?: are|'re|’re| were)? (?:looking for|requested) )?"
    r"(?:(?:was |is )?not found|(?:cannot|can.t|could ?n.t|could not) be found|does ?n.t exist|does not exist|"
    r"no longer exists)|nothing found|we (?:can.t|cannot|could ?n.t|could not) find (?:that|this|the) page.{0,30}|"
    r"seite nicht gefunden|page (?:introuvable|non trouvée)|p[aá]gina (?:no encontrada|não encontrada|non trovata)|"
    r"pagina niet gevonden|страница не найдена|ページが見つかりません|页面不存在|页面未找到)(?:\W*(?:error|404))*\W*"
)
_LOGIN = _any_of(
    r"\W*(?:(?:please|member|user|account|customer) )?(?:(?:log|sign)[ -]?(?:in|on)|authentication|anmeld(?:en|ung)|"
    r"connexion|se connecter|iniciar sesión|accedi|вход|войти|登录|ログイン)"
    r"(?: required| page| to .{1,40}| or \w+ ?\w*)?\W*"
)
_BOT_CHECK = _any_of(r"(?:just a moment|attention required|access denied|are you a (?:robot|human)|403 forbidden)\W*")
# These are for text in lower case, in which a search is several times as fast as one that ignores case.
_MUST_LOG_IN = re.compile(r"(?:log|sign) ?in to (?:continue|view|see|read|access)|must be (?:logged|signed) in")
_NEEDS_SCRIPTS = re.compile(
    r"(?:enable|requires?|needs?|turn on|without) javascript|javascript is (?:required|disabled)"
)
_EMPTY = re.compile(r"(?:loading\W*)?")
_LOGIN_WALL = "a login wall; save or crawl the page while logged in"
_REFRESH = re.compile(r"\s*[0-5]\s*[;,]\s*url", re.IGNORECASE)


@dataclass(frozen=True)
class Signs:
    """What a page is judged by. All but the title is of its main content. The functions each take a pass over it."""

    title: str
    heading: str  # the first
    blocks: list[str]
    refresh: str
    own_characters: Callable[[], int]  # outside links
    has_scripts: Callable[[], bool]
    has_login_form: Callable[[], bool]


def wall(page: Signs) -> str:
    """Why this page is not the page that was wanted, or "" if it is."""
    # More text never makes a wall, so it is counted only on the few pages that would be one without any.
    return _reason(page, 0) and _reason(page, page.own_characters())


def _reason(page: Signs, own_characters: int) -> str:
    if own_characters > LONGEST_WALL:
        return ""
    is_short = own_characters < _SHORT
    notices = [page.heading, *(_SENTENCE_END.split(block)[0] for block in page.blocks[:_FIRST_BLOCKS])]
    if is_short:
        parts = TITLE_SEPARATOR.split(page.title)
        # A heading of its own says what the page is, whatever a part of its title reads like.
        if page.heading in ("", *parts) or own_characters < _SHORT / 3:
            notices += parts
    if any(map(_NOT_FOUND.fullmatch, notices)):
        return "a soft 404: the page says that it was not found"
    if any(map(_BOT_CHECK.fullmatch, notices)):
        return "a bot check or a refusal in place of the page"
    if _LOGIN.fullmatch(page.heading) and page.has_login_form():
        return _LOGIN_WALL
    if not is_short:
        return ""
    text = " ".join(page.blocks).lower()
    names = [notice for notice in notices if notice == page.heading or notice not in page.blocks]  # and no menu item
    if any(map(_LOGIN.fullmatch, names)) or _MUST_LOG_IN.search(text):
        return _LOGIN_WALL
    if _REFRESH.match(page.refresh):
        return "a redirect to another page"
    if (_EMPTY.fullmatch(text) or _NEEDS_SCRIPTS.search(text)) and page.has_scripts():
        return "an empty shell that scripts fill; save the page from a browser, or crawl with one"
    return ""
