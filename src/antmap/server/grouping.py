"""POST /cluster: the documents of a request as rows of a table, and their topics."""

import math
from collections.abc import Collection, Mapping
from typing import Any

from antmap.clustering import cluster
from antmap.common.errors import UsageError
from antmap.common.settings import Columns
from antmap.server.models import CallerId, ClusterRequest, ClusterResponse, Group
from antmap.sources.cells import cell_text
from antmap.sources.column_names import BODY_ROLES, CONTENT_ROLES, usual
from antmap.sources.columns import misleading_names, with_nested_fields
from antmap.sources.nested import wrappers

_MOST_FIELDS_NAMED = 30


def group_documents(request: ClusterRequest) -> ClusterResponse:
    given = [document.model_dump(exclude_none=True) for document in request.documents]
    documents = [with_nested_fields(document, Columns()) for document in given]
    misleading = misleading_names(documents)
    cells = [_cells_by_role(document, {*misleading, *wrappers(document)}) for document in documents]
    unknown = _unknown_fields(documents)
    if not any(role in found for found in cells for role in CONTENT_ROLES):
        named = f"; unknown fields: {', '.join(unknown)}" if unknown else ""
        raise UsageError(f"no document has a title, text or snippet{named}")

    atlas = cluster(
        [_row(found, position) for position, found in enumerate(cells)],
        query=request.query or "",
        topics=request.topics,
        language=request.language,
        seed=request.seed or 0,
        jobs=1,
        text=False,
        embed=False,  # a request must cause no download
    )
    surest = sorted(atlas.pages, key=lambda page: -page.confidence)
    groups = []
    for topic in atlas.topics:
        positions = [page.position for page in surest if page.topic == topic.topic]
        ids = [_caller_id(cells[position], position) for position in positions]
        groups.append(Group(topic=topic.topic, name=topic.name, keywords=topic.keywords, documents=positions, ids=ids))
    return ClusterResponse(topics=groups, labels=atlas.labels, unknown_fields=unknown)


def _cells_by_role(document: Mapping[str, Any], ignored: Collection[str]) -> dict[str, Any]:
    """For each role, the value of the field that is not empty and has its most usual name."""
    meanings = {name: meaning for name in document if name not in ignored and (meaning := usual(name))}
    cells: dict[str, Any] = {}
    for name in sorted(meanings, key=meanings.__getitem__):
        if cell_text(document[name]).strip():
            cells.setdefault(meanings[name].role, document[name])
    return cells


def _row(cells: Mapping[str, Any], position: int) -> dict[str, str]:
    """Its id is its position, since reading would change the caller's if it has a token or is a repeat."""
    row = {"id": str(position + 1), "title": cell_text(cells.get("title")), "url": cell_text(cells.get("url"))}
    if role := next((role for role in BODY_ROLES if role in cells), None):
        row[role] = cell_text(cells[role])
    return row


def _caller_id(cells: Mapping[str, Any], position: int) -> CallerId:
    id = cells.get("id")
    if type(id) is int or (isinstance(id, float) and math.isfinite(id)):
        return id
    return cell_text(id) or cell_text(cells.get("url")) or str(position + 1)


def _unknown_fields(documents: list[Mapping[str, Any]]) -> list[str]:
    """A search engine adds fields of its own, such as a rank, so these are named and not refused."""
    names = {name for document in documents for name in document}
    known = {name for name in names if usual(name)}
    holders = {name.partition(".")[0] for name in known}
    return sorted(map(cell_text, names - known - holders))[:_MOST_FIELDS_NAMED]
