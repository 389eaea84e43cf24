"""Links as they are spelled. To find its page, a link to "/a" is one to "/a/"; but only the first is redirected."""

import re
from urllib.parse import unquote

from antmap.common import urls

TRACKING_FIELD = re.compile(r"(?:utm_\w+|fbclid|gclid)=", re.IGNORECASE)
_PLAIN = re.compile(r"https?://[a-z0-9.-]++/[a-zA-Z0-9_/.,+-]*+")
_PARTS = re.compile(r"([^/?]*(?://[^/?]*)?)([^?]*)\??(.*)", re.DOTALL)


def exact_url(url: str) -> str:
    """One spelling for those that a crawler sends as the same request, without any token."""
    if _PLAIN.fullmatch(url):
        return url
    parts = _PARTS.match(urls.public(url))
    assert parts is not None
    origin = parts[1].lower()
    origin = origin.removesuffix(":443" if origin.startswith("https") else ":80")
    query = "&".join(field for field in parts[3].split("&") if not TRACKING_FIELD.match(field))
    return origin + unquote((parts[2] or "/") + f"?{query}" * bool(query))


def stays_in_folder(reference: str, path: str) -> bool:
    """Whether a link of the file at `path` surely means a file of the same source, wherever that is served."""
    return not reference.startswith(("/", "?")) and reference.count("../") <= path.count("/") and "\\" not in reference
