"""The usual names of a table's columns, and the role that each stands for."""

import re
from functools import lru_cache
from typing import NamedTuple

# For each role, its usual names in ranks. Two names of the best rank present are ambiguous for text and HTML.
_USUAL_NAMES = {
    "text": (
        "text",
        "content body fulltext plaintext bodytext pagetext maintext textcontent pagecontent maincontent rawtext "
        "articletext articlebody article contents document",
        "postcontent contenttext",
    ),
    "markdown": ("markdown rawmarkdown", "fitmarkdown markdowncontent contentmarkdown bodymarkdown"),
    "html": (
        "html",
        "rawhtml bodyhtml htmlbody contenthtml htmlcontent pagehtml pagesource",
        "contentrendered contentencoded cleanedhtml",
    ),
    "summary": (
        "snippet description metadescription abstract summary excerpt",
        "excerptrendered postexcerpt htmlsnippet",
    ),
    "url": ("url", "address pageurl uri permalink", "link href", "sourceurl loadedurl", "canonicalurl"),
    "title": ("title", "pagetitle titletag metatitle headline", "h1 subject", "titlerendered posttitle ogtitle"),
    "id": ("id", "docid documentid pageid"),
    "date": ("date", "capturedate crawldate crawltimestamp crawledat fetchedat timestamp", "scrapedat loadedtime"),
    "published": (
        "published datepublished publishedat publishedon publisheddate publishedtime publishdate publishtime "
        "publicationdate pubdate postdate articlepublishedtime firstpublishedat dateposted postedat",
        "postdategmt",
    ),
    "links": ("links", "outlinks"),
    "status": ("statuscode httpstatus httpstatuscode pagestatuscode",),
    "success": ("success",),
    "error": ("errormessage error pageerror",),
    "path": ("location relpermalink relurl path loc ref route slug",),  # what a site's search index calls the URL
}
_RANKS = {
    name: (role, rank)
    for role, ranks in _USUAL_NAMES.items()
    for rank, names in enumerate(ranks)
    for name in names.split()
}
BODY_ROLES = ("text", "markdown", "html", "summary")
CONTENT_ROLES = (*BODY_ROLES, "title")
# Objects whose fields are about the page itself. The URL in `author`, `image` or `source` is not the page's.
_GROUPS = frozenset("metadata meta crawl data attributes fields article document content body markdown".split())
_PATH_SEPARATOR = re.compile(r"[./]|(?<=^metadata)_|(?<=^crawl)_")
_PART_OF_LINKS = re.compile(r"(?:out)?links(?:[./](?:\d+|internal|external))+(?:[./](?:href|url))?", re.IGNORECASE)


class Usual(NamedTuple):
    """What a name says of its column. Of two for one role, the lesser is the better."""

    role: str
    depth: int  # how many objects lie around it: 1 for metadata.title
    rank: int


def fold(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


def is_group(name: str) -> bool:
    return fold(name) in _GROUPS or name == "_source"  # as Elasticsearch calls a document


def is_part_of_links(name: str) -> bool:
    """A flattened export has a column for each link, such as links/internal/0/href."""
    return _PART_OF_LINKS.fullmatch(name) is not None


@lru_cache(maxsize=4096)  # rows of JSON that differ in one field have all the others in common
def usual(name: str) -> Usual | None:
    if name == "_links":  # an API's own addresses, as WordPress lists them
        return None
    parts = _PATH_SEPARATOR.split(name)
    for depth, part in enumerate(parts):
        rest = fold("".join(parts[depth:]))
        # SEO crawlers number their columns: "Title 1", "H1-1".
        if found := _RANKS.get(rest) or _RANKS.get(rest.removesuffix("1")):
            role, rank = found
            return None if role == "id" and depth else Usual(role, depth, rank)  # an inner id may be anything's
        if not is_group(part):
            break
    return None
