"""The routes. No request names a path that is read or a URL that is fetched."""

import os
import threading
from collections.abc import Callable, Iterable
from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, Body, Depends, FastAPI, HTTPException, Query, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse

from antmap.common.errors import AntmapError, UsageError
from antmap.common.version import __version__
from antmap.records.pages import PlacedPage
from antmap.records.topics import Topic
from antmap.search.searcher import Hit
from antmap.server.docs import NO_ATLAS, docs_page
from antmap.server.edit_routes import edit_routes
from antmap.server.editor import Editor
from antmap.server.grouping import group_documents
from antmap.server.guards import Guards
from antmap.server.models import (
    CLUSTER_EXAMPLE,
    LONGEST_QUERY,
    MOST_HITS,
    MOST_PAGES,
    ClusterRequest,
    ClusterResponse,
    PageText,
    Problem,
)
from antmap.server.stored import LoadedAtlas, StoredAtlas

_PROBLEMS: dict[int | str, dict[str, Any]] = {status: {"model": Problem} for status in (400, 404, 413, 422)}


def _find_row(loaded: LoadedAtlas, id: str) -> int:
    try:
        return loaded.atlas.state.row_of(id)
    except UsageError:
        raise HTTPException(404, "no page has this id") from None


def _atlas_routes(stored: Callable[[], LoadedAtlas]) -> APIRouter:
    routes = APIRouter(responses=_PROBLEMS)

    @routes.get("/topics")
    def topics() -> list[Topic]:
        """Each topic, followed by its subtopics."""
        return stored().atlas.state.topics

    @routes.get("/pages")
    def pages(
        topic: int | None = None,
        subtopic: int | None = None,
        offset: Annotated[int, Query(ge=0)] = 0,
        limit: Annotated[int, Query(ge=1, le=MOST_PAGES, description="100 by default.")] = 100,
    ) -> list[PlacedPage]:
        """Pages in the order of the input, of one topic or subtopic if that is given."""
        loaded = stored()
        if not any(topic in (None, t.topic) and subtopic in (None, t.subtopic) for t in loaded.atlas.state.topics):
            raise HTTPException(404, f"there is no such {'topic' if subtopic is None else 'subtopic'}; see /topics")
        return loaded.records(loaded.rows_in(topic, subtopic)[offset : offset + limit])

    @routes.get("/page")
    def page(id: str) -> PlacedPage:
        """One page, with the words that put it in its topic and its most similar pages."""
        loaded = stored()
        return loaded.records(np.array([_find_row(loaded, id)]))[0]

    @routes.get("/text")
    def text(id: str) -> PageText:
        """One page's text, without its site's templates."""
        loaded = stored()
        has_text = loaded.atlas.state.pages.has_text[_find_row(loaded, id)]
        return PageText(id=id, text=loaded.atlas.text(id) if has_text else None)

    @routes.get("/search")
    def search(
        q: Annotated[
            str | None, Query(max_length=LONGEST_QUERY, description="Words; a quoted phrase must match.")
        ] = None,
        like: Annotated[str | None, Query(description="In place of q, the id of a page.")] = None,
        limit: Annotated[int, Query(ge=1, le=MOST_HITS, description="10 by default.")] = 10,
    ) -> list[Hit]:
        """Pages by words, titles, phrases and meaning, the best first."""
        if (q is None) == (like is None):
            raise HTTPException(422, "give either q or like")
        return stored().atlas.search(q, like=like, limit=limit)

    return routes


def _describe_fault(fault: dict[str, Any]) -> str:
    message = fault["msg"]
    if fault["type"] == "extra_forbidden":
        message = f"unknown field; the fields are {', '.join(ClusterRequest.model_fields)}"
    return f"{'.'.join(map(str, fault['loc']))}: {message}"


def create_app(
    out: str | os.PathLike[str] | None = None, *, hosts: Iterable[str] = (), jobs: int | None = None, edit: bool = False
) -> FastAPI:
    """The ASGI application. `hosts` are the names that it answers to, beside those of loopback.

    With `edit`, its map can change the atlas.
    """
    if edit and out is None:
        raise UsageError("--edit needs a folder: antmap serve OUT --edit")
    app = FastAPI(title="antmap", version=__version__, docs_url=None, redoc_url=None)
    app.add_middleware(Guards, hosts=hosts)
    stored = None if out is None else Editor(out, jobs) if edit else StoredAtlas(out)
    # More requests at once would only slow each other, and each takes memory.
    turns = threading.Semaphore(jobs or 2)

    @app.post("/cluster", responses=_PROBLEMS)
    def cluster_results(request: Annotated[ClusterRequest, Body(examples=[CLUSTER_EXAMPLE])]) -> ClusterResponse:
        """Group search results into named topics. Nothing is kept."""
        with turns:
            return group_documents(request)

    @app.get("/docs", response_class=HTMLResponse, include_in_schema=False)
    def docs(request: Request) -> str:
        return docs_page(app.openapi(), str(request.base_url), stored().atlas.state if stored else None)

    @app.exception_handler(AntmapError)
    def refuse(_: Request, error: AntmapError) -> JSONResponse:
        return JSONResponse({"detail": str(error)}, 422)

    @app.exception_handler(RequestValidationError)
    def explain(_: Request, error: RequestValidationError) -> JSONResponse:
        faults = "; ".join(map(_describe_fault, error.errors()[:5]))
        return JSONResponse({"detail": faults.encode(errors="replace").decode()}, 422)

    if isinstance(stored, Editor):
        app.include_router(_atlas_routes(stored), dependencies=[Depends(stored.released_after)])
        app.include_router(edit_routes(stored))
    elif stored:
        app.include_router(_atlas_routes(stored))
        app.add_api_route("/", lambda: HTMLResponse(stored().map), include_in_schema=False)
    else:
        app.add_api_route("/", lambda: RedirectResponse("docs"), include_in_schema=False)
        app.add_exception_handler(404, lambda *_: JSONResponse({"detail": NO_ATLAS}, 404))
    group_documents(ClusterRequest.model_validate(CLUSTER_EXAMPLE))  # loads the kernels before any request
    return app
