"""The checks that are the same for the entries of every source. No token in a URL gets past them."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import replace

from antmap.common import limits, urls
from antmap.common.page import Document, Entry, NonPage, Skip
from antmap.common.settings import ReadOptions
from antmap.common.tokens import may_have_tokens, strip_tokens
from antmap.sources.files import is_excluded


def screened(entries: Iterable[Entry], options: ReadOptions) -> Iterator[Entry]:
    for entry in entries:
        if isinstance(entry, Skip):
            yield _public_skip(entry)
        elif not isinstance(entry, Document):
            yield entry
        elif options.exclude and not entry.is_file and is_excluded(entry.url or entry.id, options.exclude):
            yield NonPage("excluded")
        elif len(entry.body) > limits.PAGE_BYTES:
            yield _public_skip(Skip(entry.id, limits.PAGE_TOO_LARGE, entry.source))
        else:
            if may_have_tokens(entry.url + entry.id):
                _drop_tokens(entry)
            yield entry


def _public_skip(skip: Skip) -> Skip:
    return replace(skip, id=urls.public(skip.id), reason=urls.without_secrets(skip.reason))


def _hash(text: str) -> str:
    return text and hashlib.sha256(text.encode()).hexdigest()[:16]


def _drop_tokens(document: Document) -> None:
    url = strip_tokens(document.url)
    id = strip_tokens(document.id)
    if (url.url, id.url) != (document.url, document.id):
        document.raw_url = _hash(document.url or document.id)
        document.token = _hash(url.unsure or id.unsure)
        document.url = url.url
        document.id = id.url
