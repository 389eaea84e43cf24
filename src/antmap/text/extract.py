"""A document of any format to its content."""

import re

from w3lib.encoding import html_to_unicode

from antmap.common.errors import AntmapError
from antmap.common.extras import require
from antmap.common.page import Document
from antmap.sources.dates import stated_date
from antmap.text.content import Content, NoPage, to_body, to_title
from antmap.text.html import read_html
from antmap.text.metadata import date_in_url
from antmap.text.tree import parser_faults

NO_WORDS = "has no words"
_FRONT_MATTER = re.compile(r"(---|\+\+\+)\r?\n(\w+ ?[:=].*?)\n\1\r?\n", re.DOTALL)
_FRONT_MATTER_TITLE = re.compile(r"^title ?[:=] *[\"']?(.*?)[\"']?\s*$", re.MULTILINE)
_FRONT_MATTER_DATE = re.compile(r"^(?:date|published|pubDate) ?[:=] *[\"']?(.*?)[\"']?\s*$", re.MULTILINE)
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")


def extract(document: Document, *, whole: bool = False) -> Content:
    """Raises `NoPage`, with the reason, for a document that has no text of use."""
    content = _parse(document, whole)
    content.title = to_title(document.title) or content.title
    content.published = (
        document.published or content.published or date_in_url(document.url or content.url or document.id)
    )
    for link in document.links:
        reference = link.partition("#")[0].strip()
        content.links.setdefault(reference, "")
        content.listed.setdefault(reference, "")
    content.links.pop("", None)
    if not any(map(_LETTER_OR_DIGIT.search, (content.title, *content.blocks))):
        raise NoPage(NO_WORDS)
    return content


def _parse(document: Document, whole: bool) -> Content:
    if document.format == "pdf":
        return _read_pdf(document.body)
    text = document.body
    if isinstance(text, bytes):
        with parser_faults():
            _, text = html_to_unicode(document.content_type or None, text, url=document.url or None)
    if document.format == "text":
        return Content("", to_body(text))
    return (
        read_html(text, document.url, document.id if document.is_file else "", whole=whole)
        if document.format == "html"
        else _read_markdown(text)
    )


def _read_markdown(text: str) -> Content:
    from markdown_it import MarkdownIt

    front = _FRONT_MATTER.match(text)
    with parser_faults():
        markup = MarkdownIt().enable("table").render(text[front.end() if front else 0 :])
    content = read_html(markup, whole=True)
    if front and (title := _FRONT_MATTER_TITLE.search(front[2])):
        content.title = to_title(title[1])
    if front and (date := _FRONT_MATTER_DATE.search(front[2])):
        content.published = stated_date(date[1])
    return content


def _read_pdf(data: bytes | str) -> Content:
    try:
        pdfium = require("pypdfium2", "pdf", "reading PDF")
    except AntmapError as error:
        raise NoPage(str(error)) from error
    try:
        with pdfium.PdfDocument(data) as pdf:
            title = pdf.get_metadata_value("Title")
            text = "\n".join(page.get_textpage().get_text_bounded() for page in pdf)
    except (pdfium.PdfiumError, UnicodeError) as error:
        raise NoPage(f"a PDF that is damaged or protected by a password: {error}") from error
    # PDFium marks the hyphen of a word that was split at the end of a line.
    body = to_body(text.replace("\x02", "").replace("\ufffe", ""))
    if not body.blocks:
        raise NoPage("a PDF with no text, such as a scan; run OCR on it first")
    return Content(to_title(title), body)
