"""One file of any kind, handed to the reader for that kind."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from fnmatch import fnmatchcase

from antmap.common import limits
from antmap.common.errors import AntmapError, UsageError
from antmap.common.page import Entry, NonPage
from antmap.sources import kinds
from antmap.sources.bookmarks import read_bookmarks
from antmap.sources.mhtml import read_mhtml
from antmap.sources.packed import tar_members, zip_kind, zip_members
from antmap.sources.place import Place
from antmap.sources.streams import (
    READ_ERRORS,
    Stream,
    Unreadable,
    decompressed,
    describe,
    read_up_to,
    seekable,
    with_head,
)
from antmap.sources.tables import read_delimited, read_json, read_parquet, read_wordpress, read_workbook
from antmap.sources.warc import read_arc, read_warc

_READERS = {
    "arc": read_arc,
    "bookmarks": read_bookmarks,
    "delimited": read_delimited,
    "json": read_json,
    "mhtml": read_mhtml,
    "parquet": read_parquet,
    "warc": read_warc,
    "wordpress": read_wordpress,
    "workbook": read_workbook,
}
_ARCHIVES = {"zip": zip_members, "tar": tar_members}
# Titles such as ".NET basics" and "...and so on" start with a dot too.
_HIDDEN = re.compile(r"(?:^|/)(?:\.(?!\.\.|NET(?![A-Za-z]))|__MACOSX(?:/|$))")


def is_excluded(path: str, globs: tuple[str, ...]) -> bool:
    """Whether a glob matches the path, or any run of the names in it."""
    return any(fnmatchcase(f"/{path}/", f"*/{glob.removeprefix('./').strip('/')}/*") for glob in globs)


def left_out(place: Place) -> NonPage | None:
    """Why a file or folder inside a folder or archive is not even opened."""
    if _HIDDEN.search(place.id):
        return NonPage("hidden files and folders")
    if is_excluded(place.id, place.options.exclude):
        return NonPage("excluded")
    return NonPage(kinds.CRAWLER_FILES) if kinds.is_crawler_file(place.id) else None


def read_file(stream: Stream, place: Place, claimed: str | None = None) -> Iterator[Entry]:
    """The entries of a file. One that cannot be read is a skip and a warning, unless it is the user's own table."""
    try:
        yield from _read(stream, place, kinds.suffix_kind(place.id) if claimed is None else claimed)
    except (Unreadable, *READ_ERRORS) as error:
        yield from place.failure(describe(error))
    except AntmapError as error:
        if place.is_named:
            raise type(error)(f"{place.label}: {error}") from None
        # A site's data files are tables without text, and too common to warn of.
        yield from [place.skip(str(error))] if isinstance(error, UsageError) else place.failure(str(error))


def _read(stream: Stream, place: Place, claimed: str) -> Iterator[Entry]:
    if place.depth > limits.CONTAINER_NESTING:
        raise Unreadable(limits.CONTAINER_TOO_DEEP)
    head, stream = with_head(stream)
    if not head and (claimed in _READERS or place.is_named):
        yield place.skip("the file is empty")
        return
    if inner_head := decompressed(head, io.BytesIO(head)):
        yield from _read_compressed(head, kinds.sniff(inner_head.read(512) or b"", claimed), stream, place, claimed)
        return
    kind = kinds.sniff(head, claimed)
    if kind == "zip":
        stream = seekable(stream)
        kind = zip_kind(stream)
        stream.seek(0)
    if not place.is_named and kinds.is_own_output(head):
        yield NonPage(kinds.OWN_OUTPUT)
    elif not place.is_named and kinds.holds_crawler_settings(place.id, head):
        yield NonPage(kinds.CRAWLER_FILES)
    elif format := kinds.page_format(kind):
        body = read_up_to(stream, limits.PAGE_BYTES)
        if body is None:
            yield place.skip(limits.PAGE_TOO_LARGE)
        else:
            page = kinds.without_preamble(body) if format in ("html", "text") else body
            yield place.document(format if page is body else "html", page)
    elif kind in _READERS:
        yield from _READERS[kind](stream, place)
    elif kind in _ARCHIVES:
        for member in _ARCHIVES[kind](stream, place):
            if isinstance(member, tuple):
                yield from [reason] if (reason := left_out(member[1])) else read_file(*member)
            else:
                yield member
    else:
        yield kinds.no_page(kind, place.id, place.source)


def _read_compressed(head: bytes, kind: str, stream: Stream, place: Place, claimed: str) -> Iterator[Entry]:
    # The WARC reader decompresses record by record, which lets it go on after a damaged one.
    if kind == "warc" and not head.startswith((b"BZh", b"\xfd7z")):
        yield from read_warc(stream, place)
    elif contents := decompressed(head, stream):
        yield from _read(io.BufferedReader(contents), replace(place, depth=place.depth + 1), claimed)
        if contents.fault:
            yield place.warning(f"cut short or damaged after {contents.offset:,} unpacked bytes: {contents.fault}")
