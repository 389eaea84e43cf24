"""Pages that stand in for the real one: script shells, login walls, bot checks, soft 404s and redirects."""

import re
from typing import Any

TITLE_SEPARATOR = re.compile(r"\s+(?:[-–—·•»«/]|::|--)\s+|\s*[|｜]\s*")

_SHORT = 300  # characters: too few for a page that has content beside its notice
_MEDIUM = 2500  # room for a notice and a site's menus


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


# These must match a whole heading, or a whole part of the title, so that an article about such pages is kept.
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
_MUST_LOG_IN = _any_of(r"(?:log|sign) ?in to (?:continue|view|see|read|access)", r"must be (?:logged|signed) in")
_NEEDS_SCRIPTS = _any_of(
    r"(?:enable|requires?|needs?|turn on|without) javascript", r"^loading\W*$", r"javascript is (?:required|disabled)"
)
_REFRESH = re.compile(r"\s*[0-5]\s*[;,]\s*url", re.IGNORECASE)


def wall(document: Any, title: str, blocks: list[str]) -> str:
    """Why this parsed page is not the page that was wanted, or "" if it is."""
    length = sum(map(len, blocks))
    if length > _MEDIUM:
        return ""
    heading = document.query_selector("h1")
    headings = [*TITLE_SEPARATOR.split(title), " ".join(heading.text.split())[:200] if heading else ""]
    text = " ".join(blocks)
    if any(map(_NOT_FOUND.fullmatch, headings)):
        return "a soft 404: the page says that it was not found"
    if any(map(_BOT_CHECK.fullmatch, headings)):
        return "a bot check or a refusal in place of the page"
    has_login_form = document.query_selector('input[type="password"]') is not None
    is_called_login = any(map(_LOGIN.fullmatch, headings))
    if (is_called_login and (has_login_form or length < _SHORT)) or (length < _SHORT and _MUST_LOG_IN.search(text)):
        return "a login wall; save or crawl the page while logged in"
    if length >= _SHORT:
        return ""
    refresh = document.query_selector('meta[http-equiv="refresh" i][content]')
    if refresh and _REFRESH.match(refresh["content"]):
        return "a redirect to another page"
    if document.query_selector("script") and (not text or _NEEDS_SCRIPTS.search(text)):
        return "an empty shell that scripts fill; save the page from a browser, or crawl with one"
    return ""
