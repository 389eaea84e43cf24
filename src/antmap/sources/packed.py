"""The members of zip, WACZ and tar archives, as streams. Nothing is unpacked to disk."""

import io
import posixpath
import tarfile
import zipfile
from collections.abc import Iterator
from typing import TypeAlias

from antmap.common.page import Entry, NonPage
from antmap.sources import kinds
from antmap.sources.place import Place
from antmap.sources.streams import READ_ERRORS, Stream, Unreadable, UntilFault, describe, seekable

Member: TypeAlias = tuple[Stream, Place]

_LINK = "a link to another file"
# Those of Microsoft's, OpenDocument's and Apple's formats.
_OFFICE_PARTS = ({"[Content_Types].xml"}, {"mimetype", "content.xml"}, {"Index/Document.iwa"})
_OPEN_SPREADSHEET = b"application/vnd.oasis.opendocument.spreadsheet"
_MEDIA_TYPE_BYTES = 100  # OpenDocument stores its media type first, and uncompressed


def _member_place(archive: Place, name: str) -> Place:
    return archive.inside(posixpath.normpath("/" + name.replace("\\", "/")).lstrip("/"), packed=True)


def zip_kind(stream: Stream) -> str:
    """Office files are zip archives too, and may have lost their extension. The stream must be able to seek."""
    try:
        with zipfile.ZipFile(stream) as archive:
            names = set(archive.namelist())
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        return "zip"  # reading its members gives the reason
    stream.seek(0)
    if names & {"xl/workbook.xml", "xl/workbook.bin"} or _OPEN_SPREADSHEET in stream.read(_MEDIA_TYPE_BYTES):
        return "workbook"
    is_office = any(marks <= names for marks in _OFFICE_PARTS)
    return kinds.OFFICE if is_office else "zip"


def zip_members(stream: Stream, place: Place) -> Iterator[Member | Entry]:
    try:
        archive = zipfile.ZipFile(seekable(stream))
    except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
        raise Unreadable(f"a zip archive that is cut short or damaged: {error}") from error
    with archive:
        names = archive.namelist()
        is_wacz = "datapackage.json" in names and any(name.startswith("archive/") for name in names)
        for info in sorted(archive.infolist(), key=lambda info: info.filename):
            inner = _member_place(place, info.filename)
            if info.filename.endswith(("/", "\\")):
                continue
            if is_wacz and not info.filename.startswith("archive/"):
                yield NonPage(kinds.CRAWLER_FILES)
            elif info.external_attr >> 28 == 0xA:
                yield inner.skip(_LINK)
            else:
                yield from _zip_member(archive, info, inner)


def _zip_member(archive: zipfile.ZipFile, info: zipfile.ZipInfo, place: Place) -> Iterator[Member | Entry]:
    if info.flag_bits & 1:
        yield from place.failure("protected by a password; unpack the archive first")
        return
    try:
        member = archive.open(info)
    except (RuntimeError, ValueError, *READ_ERRORS) as error:
        yield from place.failure(f"cannot be unpacked: {describe(error)}")
        return
    with member:
        yield member, place


def tar_members(stream: Stream, place: Place) -> Iterator[Member | Entry]:
    name = "its start"
    contents = UntilFault(stream)
    try:
        with tarfile.open(fileobj=contents, mode="r|") as archive:
            while info := archive.next():
                archive.members.clear()  # type: ignore[attr-defined]  # or memory grows with the archive
                inner = _member_place(place, info.name)
                name = inner.id
                if info.issym() or info.islnk():
                    yield inner.skip(_LINK)
                elif info.isfile() and (member := archive.extractfile(info)):
                    yield io.BufferedReader(_TarMember(member)), inner
            # tarfile takes a damaged or missing header for the end. A true end is a block of zeros, or two.
            if contents.offset < archive.offset + tarfile.BLOCKSIZE or (contents.read(1 << 16) or b"").strip(b"\0"):
                yield place.warning(f"cut short or damaged after {name}")
    except (tarfile.TarError, ValueError) as error:
        yield place.warning(f"cut short or damaged at {name}: {error}")


class _TarMember(io.RawIOBase):
    """A member that cannot seek, and whose faults are read errors like any other file's."""

    def __init__(self, member: Stream) -> None:
        self._member = member

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        try:
            data = self._member.read(len(buffer))
        except tarfile.TarError as error:
            raise Unreadable(f"cut short: {error}") from error
        buffer[: len(data)] = data
        return len(data)
