"""MHTML: a page and its assets in one MIME message."""

import email
import re
from collections.abc import Iterator

from antmap.common import urls
from antmap.common.page import Entry
from antmap.sources.dates import iso_date
from antmap.sources.place import Place
from antmap.sources.streams import Stream, Unreadable, read_whole

_ENVELOPE = re.compile(rb"^(?:Date|MIME-Version|Content-Type):", re.IGNORECASE | re.MULTILINE)


def read_mhtml(stream: Stream, place: Place) -> Iterator[Entry]:
    data = read_whole(stream).removeprefix(b"\xef\xbb\xbf").lstrip()
    # Chrome copies a title into the first headers with its line breaks, which would end them early.
    envelope = _ENVELOPE.search(data)
    try:
        message = email.message_from_bytes(data[envelope.start() if envelope else 0 :])
    except RecursionError as error:
        raise Unreadable("an MHTML file whose parts are nested too deeply") from error
    # The page itself comes first; later HTML parts are its frames.
    page = next((part for part in message.walk() if part.get_content_type() == "text/html"), None)
    body = page.get_payload(decode=True) if page is not None else None
    if page is None or not isinstance(body, bytes):
        raise Unreadable("an MHTML file with no HTML part")
    document = place.document("html", body)
    location = "".join(str(page["Content-Location"] or "").split())
    document.url = urls.without_credentials(location) if urls.is_web(location) else ""
    document.date = iso_date(str(message["Date"] or ""))
    document.content_type = str(page["Content-Type"]).encode("ascii", "ignore").decode()
    yield document
