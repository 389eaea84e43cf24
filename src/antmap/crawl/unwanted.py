"""What a crawl does not fetch, by its name, or does not read, by its type."""

import re

from antmap.common import urls
from antmap.sources import kinds

_DOCUMENT = "a format that antmap does not read; save it as HTML, PDF or text"
# Scripts are not here. Links to /wiki/Node.js or /tree/setup.py lead to pages more often than to code.
_BY_KIND = {
    kinds.IMAGES: "an image, by its name",
    kinds.MEDIA: "sound, video or a font, by its name",
    kinds.OFFICE: _DOCUMENT,
    "workbook": _DOCUMENT,
}
_ASSETS = (kinds.IMAGES, kinds.SCRIPTS, kinds.MEDIA)
_NAME_OF_A_PAGE = re.compile(r"^\.|:|%3A", re.IGNORECASE)  # a wiki's File:Cat.jpg, or its article on .doc
_LOGOUT = re.compile(r"[/?&=._](?:log|sign)[_-]?(?:out|off)(?:[/?&=.;]|$)", re.IGNORECASE)


def is_logout(url: str) -> bool:
    return _LOGOUT.search(url, url.index("/", len("https://"))) is not None


class FileNames:
    """A suffix tells a file, except in a folder of pages: /blob/main/logo.png, beside /blob/main/LICENSE, is a page."""

    def __init__(self) -> None:
        self._page_folders: set[tuple[str, str]] = set()

    def see(self, url: str) -> None:
        folder, _, name = urls.path(url).rpartition("/")
        if folder and name and "." not in name:  # the root has pages and files on most sites
            self._page_folders.add((urls.host(url), folder))

    def reason_to_leave(self, url: str) -> str:
        """Why the URL is surely no page, or "" if its answer must tell."""
        folder, _, name = urls.path(url).rpartition("/")
        if _NAME_OF_A_PAGE.search(name) or (urls.host(url), folder) in self._page_folders:
            return ""
        return _BY_KIND.get(kinds.suffix_kind(name), "")


def unwanted_kind(url: str, content_type: str, *, may_be_listing: bool) -> str:
    """What a body is that need not be read, or "" if it may be a page, a sitemap or a feed."""
    kind = kinds.media_kind(content_type)
    named = kinds.suffix_kind(urls.path(url))
    if named in _ASSETS and kind != "html":  # servers call scripts "text/plain"
        return named
    if not kind or kinds.page_format(kind) or (kind == kinds.OTHER and (may_be_listing or "xml" in content_type)):
        return ""
    return kind if kind in _ASSETS else kinds.OTHER
