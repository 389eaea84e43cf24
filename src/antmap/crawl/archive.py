"""The WARC file of a crawl. While it is unfinished, it is also all the state from which a crawl resumes."""

import base64
import gzip
import hashlib
import os
import re
import uuid
import zlib
from collections.abc import KeysView
from datetime import UTC, datetime
from pathlib import Path

from antmap.common.errors import AntmapError
from antmap.common.tokens import Stripped
from antmap.crawl.fetch import Answer
from antmap.crawl.headers import USER_AGENT
from antmap.crawl.session_ids import identity
from antmap.sources import kinds
from antmap.sources.http import parse_response
from antmap.sources.warc import ENDING_FIELD, FAILURE_FIELD

_TARGET = re.compile(rb"WARC/1\.1\r\nWARC-Type: \w+\r\nWARC-Target-URI: (\S+)")
_HELD_BYTES = 4096  # of a redirect's body; a server's usual note has a tenth of that


def _digest(data: bytes) -> str:
    return "sha1:" + base64.b32encode(hashlib.sha1(data, usedforsecurity=False).digest()).decode()


def _block(record: bytes) -> bytes:
    return record.partition(b"\r\n\r\n")[2][:-4]


class Archive:
    """Each record is a gzip member of its own, so a kill can spoil only the last."""

    def __init__(self, path: Path, seeds: list[str], *, has_login: bool) -> None:
        # The pages of a crawl without a login must not pass for those of one with it.
        crawl = hashlib.sha256("\n".join(sorted(seeds) + ["login"] * has_login).encode()).hexdigest()
        about = f"software: {USER_AGENT}\r\nformat: WARC File Format 1.1\r\nrobots: obey\r\nseeds: {crawl}\r\n"
        self._offsets: dict[str, int] = {}
        self._held: dict[Stripped, tuple[str, Answer]] = {}
        self._file = path.open("a+b")
        first = self._read_member(0)
        if first and crawl.encode() not in first[0]:
            self._file.close()
            raise AntmapError(
                f"{path} is an unfinished crawl of other URLs, or with another choice of login; "
                "finish or delete it, or write elsewhere"
            )
        end = 0
        while member := self._read_member(end):
            if (target := _TARGET.match(member[0])) and _block(member[0]).startswith(b"HTTP/"):
                self._offsets[target[1].decode()] = end
            end = member[1]
        self._file.truncate(end)
        self.resumed = len(self._offsets)
        if not end:
            self._write("warcinfo", "", about.encode(), {"Content-Type": "application/warc-fields"})

    def close(self) -> None:
        os.fsync(self._file.fileno())
        self._file.close()

    def _read_member(self, offset: int) -> tuple[bytes, int] | None:
        """The record at an offset and where it ends, if it is whole."""
        self._file.seek(offset)
        inflater = zlib.decompressobj(zlib.MAX_WBITS | 16)
        parts = []
        try:
            while not inflater.eof and (data := self._file.read(1 << 16)):
                parts.append(inflater.decompress(data))
        except zlib.error:
            return None
        return (b"".join(parts), self._file.tell() - len(inflater.unused_data)) if inflater.eof else None

    @property
    def urls(self) -> KeysView[str]:
        """Those whose answers are stored."""
        return self._offsets.keys()

    def stored(self, url: str) -> bytes | None:
        """The response that an earlier, unfinished run got."""
        member = self._read_member(self._offsets[url]) if url in self._offsets else None
        return _block(member[0]) if member else None

    def add_response(self, url: str, answer: Answer, *, is_listing: bool = False) -> None:
        self._held.pop(identity(url), None)
        self._offsets[url] = self._file.seek(0, os.SEEK_END)
        response = parse_response(answer.message)
        fields = {"Content-Type": "application/http; msgtype=response"}
        # As a response, a sitemap or a feed with the type of a page would be read as a page.
        if is_listing and kinds.media_kind(response.headers.get("content-type", "")) != kinds.OTHER:
            self._write("metadata", url, answer.message, fields)
            return
        if answer.is_whole:
            fields["WARC-Payload-Digest"] = _digest(answer.message[response.body_start :])
        else:
            fields["WARC-Truncated"] = "unspecified"
        self._write("response", url, answer.message, fields)

    def hold_redirect(self, url: str, answer: Answer) -> None:
        """Keep a redirect back, since the page itself may follow. A resumed crawl then gets its cookie again, too."""
        head = answer.message[: parse_response(answer.message).body_start]
        is_small = len(answer.message) - len(head) <= _HELD_BYTES
        self._held[identity(url)] = url, answer if is_small else Answer(head, is_whole=False)

    def add_held_redirects(self) -> None:
        for url, answer in list(self._held.values()):
            self.add_response(url, answer)

    def add_failure(self, url: str, reason: str) -> None:
        """So that whoever reads the archive learns what is missing from it."""
        self._write(
            "metadata", url, f"{FAILURE_FIELD}{reason}\r\n".encode(), {"Content-Type": "application/warc-fields"}
        )

    def add_ending(self, ending: str) -> None:
        """So that a page which the archive lacks is taken to be gone only if the crawl was whole."""
        self._write("metadata", "", f"{ENDING_FIELD}{ending}\r\n".encode(), {"Content-Type": "application/warc-fields"})

    def _write(self, kind: str, url: str, block: bytes, more: dict[str, str]) -> None:
        fields = {
            "WARC-Type": kind,
            **({"WARC-Target-URI": url} if url else {}),
            "WARC-Date": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
            "WARC-Record-ID": f"<urn:uuid:{uuid.uuid4()}>",
            "WARC-Block-Digest": _digest(block),
            **more,
            "Content-Length": len(block),
        }
        head = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
        self._file.seek(0, os.SEEK_END)
        self._file.write(gzip.compress(f"WARC/1.1\r\n{head}\r\n".encode() + block + b"\r\n\r\n", 6))
        self._file.flush()
