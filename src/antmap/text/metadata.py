"""What a page's markup says about it: its title, its language, its date of publication, its place in its site."""

import json
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from antmap.common import urls
from antmap.sources.dates import stated_date
from antmap.text.content import to_title
from antmap.text.furniture import Furniture, furniture_kind

_ELEMENTS = (
    'meta[content], link:is([rel=canonical], [hreflang]), script[type*="ld+json"], h1, h2, time, '
    "[itemprop=datePublished]"
)
_BREADCRUMBS = ":is(nav, ol, ul, div, p):is([class*=breadcrumb i], [id*=breadcrumb i], [aria-label*=breadcrumb i])"
_BETWEEN_CRUMBS = " »›>/|"
_MOST_CRUMBS = 8  # more are a menu
_MOST_HEADINGS = 30  # the headline comes early, even after a menu that is made of headings
_MOST_TIMES = 30  # later ones are those of comments
_IN_TITLE = 0.6  # of a headline's words; editors shorten it for the title
_LONGEST_SITE_NAME = 4  # words
_WORD = re.compile(r"\w+")
# The names of meta tags, folded to their letters, the surest first.
_DATE_NAMES = (
    "articlepublishedtime ogarticlepublishedtime ogpublishedtime datepublished articlepublished publishedtime "
    "citationpublicationdate citationdate dctermsissued dcdateissued parselypubdate sailthrudate pubdate ogpubdate "
    "publishdate publisheddate publishedat publicationdate originalpublicationdate cxenseparserecspublishtime "
    "dctermscreated dcdatecreated datecreated dcdate dctermsdate date"
).split()
_NOT_LETTER = re.compile("[^a-z]")
_DATE_IN_JSON = re.compile(r'"datePublished"\s*:\s*"([^"]{4,60})"')
_DATE_IN_PATH = re.compile(
    r"(?<![^/_-])((?:19|20)\d\d)(?:[/_-](\d\d)[/_-](\d\d)(?=[/_-]\w)|/(\d\d)/(?=[^\W\d])(?!page/|index\.))"
)
_LATER_DATE = re.compile("modif|updat", re.IGNORECASE)
_FIRST_DATE = re.compile("publi|pubdate|entry-date|created", re.IGNORECASE)
_LANGUAGE_TAG = re.compile(r"\s*([a-z]{2})(?![a-z])")


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.lower()))


def _heading_text(heading: Any) -> str:
    return to_title(heading.text).rstrip("¶#§ ")


def _things(value: Any) -> Iterator[dict[str, Any]]:
    """The things that JSON-LD describes the page with. Those deeper in it are its comments, authors and neighbours."""
    if isinstance(value, list):
        for item in value:
            yield from _things(item)
    elif isinstance(value, dict):
        yield value
        yield from _things(value.get("@graph") or value.get("mainEntity"))


def date_in_url(url: str) -> str:
    """The day or month under which a blog or a newspaper files a page."""
    found = _DATE_IN_PATH.search(urls.path(url) if urls.is_web(url) else url)
    return stated_date("-".join(filter(None, found.groups()))) if found else ""


class Metadata:
    """Must be made before the furniture is taken out of the tree."""

    def __init__(self, tree: Any) -> None:
        self._document = tree.document
        self._stated_title = to_title(tree.title or "")
        self._meta: dict[str, str] = {}
        self._by_tag: dict[str, list[Any]] = {"link": [], "script": [], "h1": [], "h2": [], "time": []}
        for element in self._document.query_selector_all(_ELEMENTS).values():
            tag = element.tag
            if tag != "meta":
                self._by_tag.get(tag, self._by_tag["time"]).append(element)
                continue
            attribute = element.get_attribute
            name = attribute("property") or attribute("name") or attribute("itemprop") or attribute("http-equiv") or ""
            self._meta.setdefault(_NOT_LETTER.sub("", name.lower()), element["content"])
        self.headline = self._find_headline()
        self.published = next(filter(None, map(stated_date, self._dates())), "")

    @property
    def canonical_url(self) -> str:
        links = (
            link for link in self._by_tag["link"] if link.getattr("rel") == "canonical" and link.parent.tag == "head"
        )
        return next((link.get_attribute("href", "").strip() for link in links), "")

    @property
    def alternates(self) -> list[str]:
        links = (link for link in self._by_tag["link"] if link.getattr("hreflang") and not link.getattr("type"))
        return [reference for link in links if (reference := link.getattr("href", "").strip())]

    def crumbs(self, markup: str) -> list[str]:
        """Its breadcrumbs, without the page itself."""
        if "readcrumb" not in markup:
            return []
        names = []
        if trail := self._document.query_selector(_BREADCRUMBS):
            items = trail.query_selector_all("li").values() or trail.query_selector_all("a").values()
            names = [item.text for item in items]
        for thing in () if names else self._things("BreadcrumbList"):
            if thing.get("@type") == "BreadcrumbList" and isinstance(items := thing.get("itemListElement"), list):
                names = [str(item.get("name", "")) for item in items if isinstance(item, dict)]
        crumbs = [to_title(name).strip(_BETWEEN_CRUMBS) for name in names[:_MOST_CRUMBS]]
        own = _heading_text(self.headline) if self.headline else self._stated_title
        return [crumb for crumb in crumbs if crumb and crumb != own]

    @property
    def refresh(self) -> str:
        return self._meta.get("refresh", "")

    @property
    def language(self) -> str:
        root = self._document.first_element_child
        tags = root.get_attribute("lang"), root.get_attribute("xml:lang"), self._meta.get("contentlanguage")
        found = _LANGUAGE_TAG.match(next(filter(None, tags), "").lower())
        return found[1] if found else ""

    @cached_property
    def _scripts(self) -> list[str]:
        return [script.text for script in self._by_tag["script"]]

    def _things(self, key: str) -> Iterator[dict[str, Any]]:
        """What JSON-LD says of the page, in the scripts that mention `key`."""
        for script in self._scripts:
            if key in script:
                try:
                    things = list(_things(json.loads(script, strict=False)))
                except (ValueError, RecursionError):
                    continue
                yield from things

    def _described(self, key: str) -> Iterator[str]:
        return (thing[key] for thing in self._things(key) if isinstance(thing.get(key), str))

    @property
    def article_body(self) -> str:
        return max(self._described("articleBody"), key=len, default="")

    def _find_headline(self) -> Any:
        """The heading that has most of the title's words, or None."""
        title = _words(f"{self._stated_title} {self._meta.get('ogtitle', '')}") - self._site_words
        best = None
        most = 0
        for heading in (self._by_tag["h1"] + self._by_tag["h2"])[:_MOST_HEADINGS]:
            words = _words(heading.text[:1000]) - self._site_words
            shared = words & title
            if len(shared) >= _IN_TITLE * len(words) and (length := sum(map(len, shared))) > most:
                best = heading
                most = length
        return best

    @cached_property
    def _site_words(self) -> set[str]:
        return _words(self._meta.get("ogsitename") or self._meta.get("applicationname", ""))

    @property
    def own_heading(self) -> str:
        """What the page calls itself, other than in its title; "" if nothing does."""
        title = _words(self._stated_title) | self._site_words
        for tag in "h1", "h2":
            headings = map(_heading_text, self._by_tag[tag][:_MOST_HEADINGS])
            others = [text for text in (to_title(self._meta.get("ogtitle", "")), *headings) if _words(text) - title]
            if others:
                return others[0]
        return ""

    def title(self, url: str) -> str:
        """The page's title, or its headline where that only names the site."""
        words = _words(self._stated_title)
        social = _words(self._meta.get("ogtitle", ""))
        if words and urls.is_web(url) and not urls.path(url).strip("/"):
            return self._stated_title  # the home page is rightly called by the site's name
        host = urls.host(url) if urls.is_web(url) else ""
        names_site = words <= self._site_words | _words(host) or "".join(_WORD.findall(self._stated_title)).lower() in (
            host.replace("-", "").split(".")
        )
        says_otherwise = len(words) <= _LONGEST_SITE_NAME and social and self.headline and social.isdisjoint(words)
        if (names_site or says_otherwise) and not (social and social <= words):
            return self.own_heading or self._stated_title
        return self._stated_title

    def _dates(self) -> Iterator[str]:
        """All that may be the date of publication, the surest first."""
        yield from self._described("datePublished")
        yield from (self._meta[name] for name in _DATE_NAMES if name in self._meta)
        for script in self._scripts:  # much JSON-LD is not JSON
            yield from _DATE_IN_JSON.findall(script)[:1]
        if times := self._by_tag["time"]:
            around_headline = _ancestors(self.headline)
            ranks = {time: _rank(time, around_headline) for time in times[:_MOST_TIMES]}
            for time in sorted(ranks, key=ranks.__getitem__):
                if not ranks[time][0]:
                    yield time.get_attribute("datetime") or time.get_attribute("content") or time.text[:100].strip()


def _ancestors(element: Any) -> list[Any]:
    ancestors = []
    while element is not None and (element := element.parent_element) is not None:
        ancestors.append(element)
    return ancestors


def _rank(time: Any, around_headline: list[Any]) -> tuple[bool, int, int]:
    """Whether a time is a comment's or a teaser's; then how far it lies from the headline, and what it is called."""
    ancestors = _ancestors(time)
    own = [element for element in ancestors if element not in around_headline]
    is_of_another = any(
        element.tag in ("aside", "nav") or furniture_kind(element) == Furniture.COMMENTS for element in own
    )
    names = f"{time.attrs} {time.class_name} {time.get_attribute('itemprop')}"
    call = -1 if _FIRST_DATE.search(names) else 1 if _LATER_DATE.search(names) else 0
    return is_of_another, len(own) - len(ancestors), call
