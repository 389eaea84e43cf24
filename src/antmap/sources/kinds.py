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
DATA = "data"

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
    OFFICE: "doc docx docm dotx odt ott odg rtf ppt pptx pps ppsx odp epub pages numbers ps webarchive 7z rar",
    IMAGES: "png jpg jpeg gif webp avif svg svgz ico bmp tif tiff heic xpm xbm pbm pgm ppm pnm eps",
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
_PROLOGUE = re.compile(
    r"(?:\s*(?:<\?.*?>|<!--.*?-->|<!DOCTYPE[^>\[]*(?:\[.*?\])?\s*>))*+\s*", re.DOTALL | re.IGNORECASE
)
_ROOT_ELEMENT = re.compile(r"<([a-zA-Z_][\w:.-]*)(\s[^<>]*)?/?>")
_ANY_TAG = re.compile(r"</?[a-zA-Z_][\w:.-]*(?:\s[^<>]*)?/?>")
_TEXT_IMAGE = re.compile(r"\s*(?:/\* XPM \*/|! XPM2|#define \w*width \d|P[1-3]\s+(?:#.*\s+)*\d+\s+\d+\s|#FIG \d)")
_TEXT_OFFICE = re.compile(r"\{\\rtf\d|%!PS")
_JSON_START = re.compile(r'\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:')
_ONLY_A_MEDIA_TYPE = re.compile(r"application/[\w.+-]+\s*")  # the file `mimetype` of an unpacked office file
_SITEMAP = r"sitemap[^/]*\.xml(?:\.gz)?"
_FOR_CRAWLERS = re.compile(rf"^/robots\.txt$|/{_SITEMAP}$")
_CRAWLER_FILE = re.compile(rf"(?:^|/)(?:hts-log\.txt|hts-cache/.*|wget-log(?:\.\d+)?|{_SITEMAP})$")
# An essay or a recipe may have these names, so the file must also have such a line, or be an error page or empty.
_CRAWLER_LINES = {
    "robots.txt": re.compile(r"^\s*(?:user-agent|disallow|allow|sitemap)\s*:", re.IGNORECASE | re.MULTILINE),
    "cookies.txt": re.compile(
        r"HTTP Cookie File|\t(?:TRUE|FALSE)\t|^(?:(?:Set-)?Cookie\d?:\s*)?[\w.-]+=\S|\A\s*[\[{]",
        re.IGNORECASE | re.MULTILINE,
    ),
}
_ONLY_COMMENTS = re.compile(r"(?:\s*#.*)*+\s*")
_OWN_OUTPUT = re.compile(
    r"\W*(?:id\W+url\W+title\W+topic\W+topic_name\W+subtopic\W+subtopic_name\W+confidence"
    r"|topic\W+subtopic\W+name\W+pages|id\W+reason\W+source\"?(?=[\r\n]|$))"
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


def is_for_crawlers(url_path: str) -> bool:
    return _FOR_CRAWLERS.search(url_path) is not None


def holds_crawler_settings(path: str, head: bytes) -> bool:
    """Whether a robots.txt or a cookies.txt is what its name says."""
    lines = _CRAWLER_LINES.get(path.rpartition("/")[2])
    if lines is None:
        return False
    text = markup(head)
    return bool(lines.search(text) or _ONLY_COMMENTS.fullmatch(text) or looks_like_html(text))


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
    if claimed in ("", "html", "text", OTHER) and (kind := _kind_that_is_no_prose(text, claimed)):
        return kind
    return claimed or _unlabelled_kind(text)


def _kind_that_is_no_prose(text: str, claimed: str) -> str:
    """Images, documents and data that are written as text, which servers and names may call plain text; or ""."""
    prologue = _PROLOGUE.match(text)
    root = _ROOT_ELEMENT.match(text, prologue.end() if prologue else 0)
    if root and root[1] == "rss" and "wordpress.org/export/" in root[0]:
        return "wordpress"
    if claimed == OTHER:
        return ""
    if _TEXT_IMAGE.match(text):
        return IMAGES
    if _TEXT_OFFICE.match(text):
        return OFFICE
    if root and _is_xml(text, root, claimed):
        return IMAGES if root[1] == "svg" else DATA if claimed else OTHER
    if claimed and _JSON_START.match(text) and len(_CODE_MARK.findall(text)) > 1:
        return DATA
    return OTHER if _ONLY_A_MEDIA_TYPE.fullmatch(text) else ""


def _is_xml(text: str, root: re.Match[str], claimed: str) -> bool:
    if root[1].lower() == "html" or _HTML_TAG.match(root[0]):
        return False
    if text.lstrip().startswith("<?xml"):
        return True
    # A part of an HTML page may start with an icon, or with an element of its own.
    if root[1] == "svg":
        return not _HTML_TAG.search(text.replace("<title", ""))
    if "xmlns" in root[0]:
        return claimed != "html" or not looks_like_html(text.replace("<title", ""))
    is_mostly_tags = 3 * sum(map(len, _ANY_TAG.findall(text))) > len(text)
    return claimed != "html" and is_mostly_tags and "</" in text and not looks_like_html(text)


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
    if kind == DATA:
        return Skip(id, "XML or JSON data under the name or media type of a page", source)
    if kind == BINARY:
        return Skip(id, "binary data under the name of a page, or UTF-16 without a byte order mark", source)
    return NonPage(kind if kind in (IMAGES, SCRIPTS, MEDIA) else OTHER)
