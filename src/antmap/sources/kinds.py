"""What a file or an HTTP body is, from its first bytes and then from its name or media type."""

import re

from antmap.common.page import Entry, Format, NonPage, Skip
from antmap.sources.bookmarks import is_bookmark_export

IMAGES = "images"
SCRIPTS = "scripts and styles"
MEDIA = "media and fonts"
OTHER = "other files"
CRAWLER_FILES = "crawler's own files"
OWN_OUTPUT = "antmap's own files"
OFFICE = "office"
BINARY = "binary"

_SUFFIXES = {
    "html": "html htm xhtml xht shtml",
    "text": "txt text rst",
    "markdown": "md markdown mdx",
    "mhtml": "mhtml mht",
    "pdf": "pdf",
    "delimited": "csv tsv tab",
    "json": "json jsonl ndjson jl",
    "workbook": "xlsx xlsm xls xlsb ods",
    "warc": "warc wet",
    OFFICE: "doc docx odt rtf ppt pptx odp epub pages ps webarchive 7z rar",
    IMAGES: "png jpg jpeg gif webp avif svg svgz ico bmp tif tiff heic",
    SCRIPTS: "js mjs cjs ts css scss less map wasm py pyc sh download",
    MEDIA: "mp3 mp4 m4a m4v mov avi wav ogg webm flac swf woff woff2 ttf otf eot",
    OTHER: "xml rss atom rdf xsl ics webmanifest ini toml yaml yml lock inv db sqlite exe dll so jar apk cdx cdxj",
}
_BY_SUFFIX = {suffix: kind for kind, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_BY_MEDIA_TYPE = {
    "html": r"text/html|application/xhtml",
    "markdown": r"text/(x-)?markdown",
    "text": r"text/plain",
    "pdf": r"application/(x-)?pdf",
    OFFICE: r".*(msword|ms-excel|ms-powerpoint|officedocument|opendocument|rtf|epub|postscript|csv)",
    IMAGES: r"image/",
    SCRIPTS: r".*(script|css|wasm)",
    MEDIA: r"audio/|video/|.*font",
    OTHER: r".*(json|xml|calendar|zip|dns|protobuf)",
}
_MAGIC = {
    "pdf": rb"%PDF-",
    "warc": rb"\s*WARC/[01]\.|\x5d\x2a\x4d\x18",
    "arc": rb"filedesc://",
    "zip": rb"PK(\x03\x04|\x05\x06)",
    "tar": rb".{257}ustar(\x00| {2})",
    "parquet": rb"PAR1[\x00-\x1f]",
    IMAGES: rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP",
    MEDIA: rb"wOF[F2]|OggS|ID3[\x02-\x04]|....ftyp",
}
_MAGIC_PATTERNS = {kind: re.compile(pattern, re.DOTALL) for kind, pattern in _MAGIC.items()}
_HTML_START = re.compile(r"\s*(?:<(?:\?xml|!--)[^>]*>\s*)*<(?:!doctype\s+html|html|head|body)\b", re.IGNORECASE)
_HTML_TAG = re.compile(r"<(?:html|head|title|body|h[1-6]|p|div|br|table|ul|a\s+href|meta|span)\b[^<>]*>", re.IGNORECASE)
_MHTML = re.compile(r"^content-type:\s*multipart/related", re.IGNORECASE | re.MULTILINE)
_CODE_MARK = re.compile(r'[{}]|;(?!\s)|":|\(\)')
_CONTROL = re.compile(r"[\x00-\x07\x0e-\x1a\x1c-\x1f]")
_CRAWLER_FILE = re.compile(
    r"(?:^|/)(?:robots\.txt|hts-log\.txt|hts-cache/.*|cookies\.txt|wget-log(?:\.\d+)?|sitemap[^/]*\.xml(?:\.gz)?)$"
)
_OWN_OUTPUT = re.compile(
    r"\W*(?:id\W+url\W+title\W+topic\W+topic_name|topic\W+subtopic\W+name\W+pages|id\W+reason\W+source)\b"
    r'|.{0,200}<meta name="generator" content="antmap',
    re.DOTALL,
)
_PREAMBLE = re.compile(rb"(?:(?:[\w-]+[=:]|HTTP/)(?!\s*<)[^\n]*\n){2,}\s*(?:\w+=\s*)?(?=<)")
_NAME_END = re.compile(r"\.([a-z0-9]+?)(?:\.(?:gz|bz2|xz|zst))?(?:\.\d+)?$")


def suffix_kind(name: str) -> str:
    """What a name's extension says, before or after a query string; "" if it says nothing."""
    name = name.rpartition("/")[2].lower()
    endings = (_NAME_END.search(part) for part in (name, re.split(r"[?@]|%3f", name)[0]))
    return next((_BY_SUFFIX[ending[1]] for ending in endings if ending and ending[1] in _BY_SUFFIX), "")


def media_kind(content_type: str) -> str:
    media_type = content_type.partition(";")[0].strip().lower()
    return next((kind for kind, pattern in _BY_MEDIA_TYPE.items() if re.match(pattern, media_type)), "")


def is_crawler_file(path: str) -> bool:
    return _CRAWLER_FILE.search(path) is not None


def is_own_output(head: bytes) -> bool:
    return _OWN_OUTPUT.match(markup(head[:400])) is not None


def without_preamble(body: bytes) -> bytes:
    """`curl -i` and research collections put lines of metadata, which may give away a label, above a page's HTML."""
    preamble = _PREAMBLE.match(body, 0, 4000)
    return body[preamble.end() :] if preamble and looks_like_html(markup(body[preamble.end() :][:4000])) else body


def looks_like_html(text: str) -> bool:
    """Whether a cell or an unlabelled body is markup, rather than prose that mentions a tag."""
    start = text[:2000].lstrip()
    return start.startswith("<") and _HTML_TAG.search(start) is not None


def markup(head: bytes) -> str:
    """The head as text that is right in its ASCII characters, which are all that sniffing looks at."""
    if head.startswith((b"\xff\xfe", b"\xfe\xff")):
        return head.decode("utf-16", "ignore")
    return head.decode("utf-8-sig", "replace")


def sniff(head: bytes, claimed: str) -> str:
    """The kind of the data that starts with `head`, and whose name or media type says that it is `claimed`."""
    for kind, pattern in _MAGIC_PATTERNS.items():
        if pattern.match(head):
            return claimed if kind == "zip" and claimed in ("workbook", OFFICE, OTHER) else kind
    text = markup(head)
    if is_bookmark_export(text):
        return "bookmarks"
    if claimed != "markdown" and _HTML_START.match(text):
        return "html"
    if (
        claimed in ("", "html", "text", "markdown", "delimited", "json")
        and len(_CONTROL.findall(text)) > len(text) / 25
    ):
        return BINARY if claimed else OTHER
    if claimed in ("", "html") and not text.lstrip().startswith("<") and _MHTML.search(text[:2000]):
        return "mhtml"
    return claimed or _unlabelled_kind(text)


def _unlabelled_kind(text: str) -> str:
    if text.lstrip().startswith(("<?xml", "<svg", "<rss", "<feed")):
        return OTHER
    if looks_like_html(text):
        return "html"
    if len(_CODE_MARK.findall(text)) > len(text) / 50:
        return SCRIPTS
    return "html" if len(_HTML_TAG.findall(text)) >= 3 else "text"


def page_format(kind: str) -> Format | None:
    """The format of a kind that is one page."""
    formats: tuple[Format, ...] = ("html", "text", "markdown", "pdf")
    return next((format for format in formats if format == kind), None)


def no_page(kind: str, id: str, source: str) -> Entry:
    """What becomes of a kind that is not read: a skip if it may have been a document, else a count."""
    if kind == OFFICE:
        return Skip(id, "a format that antmap does not read; save it as HTML, PDF or text", source)
    if kind == BINARY:
        return Skip(id, "binary data under the name of a page, or UTF-16 without a byte order mark", source)
    return NonPage(kind if kind in (IMAGES, SCRIPTS, MEDIA) else OTHER)
