"""Which capture a web archive's revisit record repeats."""

from collections.abc import Iterator, Sequence

from antmap.common.page import Document


def repeated_captures(documents: Sequence[Document]) -> Iterator[tuple[int, int | None]]:
    """The position of each revisit, and of the capture that holds its body, or None if that is not among them."""
    revisits = [position for position, document in enumerate(documents) if document.format == "revisit"]
    if not revisits:
        return
    by_digest: dict[str, int] = {}
    by_url: dict[str, dict[str, int]] = {}  # and then by date
    for position, document in enumerate(documents):
        if document.is_capture and document.format != "revisit":
            by_url.setdefault(document.url, {})[document.date] = position
            if document.payload_digest:
                by_digest[document.payload_digest] = position
    # In order of time, since one revisit may repeat another.
    for position in sorted(revisits, key=lambda position: documents[position].date):
        revisit = documents[position]
        original = by_digest.get(revisit.payload_digest)
        if original is None and revisit.refers_to:
            url, date = revisit.refers_to
            captures = by_url.get(url, {})
            latest = max((other for other in captures if other <= revisit.date), default=None)
            original = captures.get(date or latest or "")
        if original is not None:
            by_url.setdefault(revisit.url, {}).setdefault(revisit.date, original)
        yield position, original
