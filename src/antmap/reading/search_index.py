"""A static site's search index: a JSON file whose rows repeat the pages that lie around it."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import unquote

from antmap.common.page import Document

_HOST = re.compile(r"^(?:\w+:)?//[^/]*")
_PAGE_ENDING = re.compile(r"(?:(?:^|/)index)?\.x?html?$")
_INDEX_NAME = re.compile(r"search|index|lunr|fuse|algolia", re.IGNORECASE)
_BASE_FOLDERS = 2  # a site may be served under a path, such as /project/latest/, that its folder does not have


def index_entries(documents: Sequence[Document]) -> Iterator[tuple[int, str]]:
    """The position of each document that is a row of a search index, with the reason to skip it."""
    tables: dict[str, list[int]] = {}
    for position, document in enumerate(documents):
        if document.indexed_path is not None:
            tables.setdefault(document.source, []).append(position)
    if not tables:
        return
    files = (document for document in documents if document.is_file and document.format == "html")
    pages = {_page_key(f"{file.source}/{file.id}") for file in files}
    for table, positions in tables.items():
        paths = {_page_key(documents[position].indexed_path or "") for position in positions} - {""}
        found = sum(_leads_to_page(path, table, pages) for path in paths)
        # A mirror may hold only a part of its site. One row alone may be a page's own data.
        is_index = 2 * found > len(paths) or (found > 0 and _INDEX_NAME.search(table.rpartition("/")[2]))
        if is_index and len(positions) > 1:
            reason = "an entry in a search index of the pages around it; give that file as a source to read it"
            yield from ((position, reason) for position in positions)


def _page_key(address: str) -> str:
    """The same for a page's URL and for its file: guide for /guide/#start and for guide/index.html."""
    path = unquote(_HOST.sub("", address).partition("#")[0])
    return _PAGE_ENDING.sub("", path).strip("/").removeprefix("./")


def _leads_to_page(path: str, table: str, pages: set[str]) -> bool:
    folders = table.split("/")[:-1]
    roots = ["/".join(folders[:length]) for length in range(1, len(folders) + 1)]
    names = path.split("/")
    endings = ["/".join(names[start:]) for start in range(min(_BASE_FOLDERS + 1, len(names)))]
    return any(f"{root}/{ending}" in pages for root in roots for ending in endings)
