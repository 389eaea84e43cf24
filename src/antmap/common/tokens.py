"""Session ids, tokens and signatures in URLs. They open doors, and so must reach no file that is passed on."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

# These say who asks, never what for, whatever their value is.
_SECRET_NAME = re.compile(
    r"(?:j|php|asp|cf)sess(?:ion)?_?id\w*|cfid|cftoken|zenid|oscsid|x-(?:amz|goog)-[\w-]+|(?:aws|oss|google)access(?:key)?id"
    r"|key-pair-id|(?:access|id|refresh|auth|oauth|api|private|session|security|bearer|csrf|xsrf|authenticity)[_-]?token"
    r"|oauth_\w+|api[_-]?key|(?:client|api|app)[_-]?secret|password|passwd|jwt|csrfmiddlewaretoken|_wpnonce|samlresponse",
    re.IGNORECASE,
)
# These are secret unless the value is a short word or number, as in `token=eth` and `session=12`.
_LIKELY_NAME = re.compile(
    r"[\w-]*(?:token|signature|secret)|sig|hmac|auth(?:[_-]?key)?|pwd|sess(?:ion)?[_-]?(?:id|key)?", re.IGNORECASE
)
_HARMLESS_VALUE = re.compile(r".{0,7}|\d{1,9}|[a-z]+(?:[_-](?:[a-z]+|\d{1,4}))+|\d{4}(?:-\w{1,8}){1,2}")
# These as often number a story or hold a search, and are secret only where the value looks random.
_POSSIBLE_NAME = re.compile(r"s|[a-z]?sid|key|access[_-]?key|code|ticket|nonce|policy", re.IGNORECASE)
_RUN = re.compile(r"[0-9A-Za-z]{12,}")
_WORD_OR_NUMBER = re.compile(r"\d{1,19}|(?:[A-Z]?[a-z]{2,})+\d{0,4}")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_WEB_TOKEN = re.compile(r"eyJ[\w-]{8,}\.[\w-]{8,}")

_FIELD = re.compile(r"""([?&;#])([\w.-]{1,40})=([^&;#?\s"'<>]*)""")
_SESSION_FOLDER = re.compile(r"/\((?:[A-Z]\([\w-]{16,}\))+\)(?=/)")  # ASP.NET without cookies
# From the end of its scheme, since a search skips quickly to a start that has no upper and lower case.
_URL_WITH_FIELDS = re.compile(
    r"""://(?:(?<=http://)|(?<=https://))[^\s"'<>]*(?:=|\([A-Z]\()[^\s"'<>]*""", re.IGNORECASE
)
_REMEMBERED_FIELDS = 4096  # the links of a page repeat the same few
_MOST_NESTED = 3  # a login's `next` holds a URL, which may hold another


class Stripped(NamedTuple):
    url: str
    unsure: str  # the values that were dropped and that may yet choose the page, as a shared link's token does


def _looks_random(value: str) -> bool:
    return bool(_UUID.search(value)) or any(not _WORD_OR_NUMBER.fullmatch(run) for run in _RUN.findall(value))


@lru_cache(_REMEMBERED_FIELDS)
def _is_secret(name: str, value: str, depth: int = 0) -> bool:
    if _SECRET_NAME.fullmatch(name) or _WEB_TOKEN.search(value):
        return True
    if _LIKELY_NAME.fullmatch(name):
        return not _HARMLESS_VALUE.fullmatch(value)
    plain = unquote(value)
    if plain != value and depth < _MOST_NESTED:
        inner = _FIELD.findall(plain) or [("", name, plain)]
        if any(_is_secret(inner_name, inner_value, depth + 1) for _, inner_name, inner_value in inner):
            return True
    return bool(_POSSIBLE_NAME.fullmatch(name)) and plain == value and _looks_random(value)


def may_have_tokens(url: str) -> bool:
    """A quick test, which most URLs fail."""
    return "=" in url or "(" in url


def strip_tokens(url: str) -> Stripped:
    """A URL, or the name of a file that was saved from one, without its secret fields."""
    if "(" in url:
        url = _SESSION_FOLDER.sub("", url)
    if "=" not in url:
        return Stripped(url, "")
    unsure = []
    kept = []
    end = 0
    opener = ""  # of a field that was dropped, for the next field to take
    for field in _FIELD.finditer(url):
        mark, name, value = field.groups()
        between = url[end : field.start()]
        kept.append(between)
        end = field.end()
        if opener and not between and mark in "&;":
            mark = opener
        opener = ""
        if not _is_secret(name, value):
            kept.append(f"{mark}{name}={value}")
            continue
        opener = mark if mark in "?#" else ""
        if not _SECRET_NAME.fullmatch(name):
            unsure.append(value)
    rest = url[end:]
    return Stripped("".join(kept) + (opener + rest[1:] if opener and rest[:1] == "&" else rest), "&".join(unsure))


def _redacted_field(field: re.Match[str]) -> str:
    mark, name, value = field.groups()
    return f"{mark}{name}=…" if value and _is_secret(name, value) else field[0]


def redact_tokens(text: str) -> str:
    """Running text in which each URL keeps its fields, with dots for the secret values."""
    if "://" not in text:
        return text
    return _URL_WITH_FIELDS.sub(lambda url: _FIELD.sub(_redacted_field, _SESSION_FOLDER.sub("", url[0])), text)
