"""The routes. No request names a path that is read or a URL that is fetched."""

import os
import threading
from collections.abc import Iterable
from functools import cached_property
from typing import Annotated, Any

from fastapi import APIRouter, FastAPI, HTTPException, Query, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse

from antmap.atlas import Atlas, cluster, load
from antmap.common.errors import AntmapError
from antmap.common.page import Page
from antmap.common.version import __version__
from antmap.records.pages import PlacedPage
from antmap.records.topics import Topic
from antmap.report.layout import lay_out
from antmap.report.web_map import web_map
from antmap.search.searcher import Hit
from antmap.server.docs import docs_page
from antmap.server.guards import Guards
from antmap.server.models import ClusterRequest, ClusterResponse, Group, Problem
from antmap.store.snapshot import atlas_file

_PROBLEMS: dict[int | str, dict[str, Any]] = {status: {"model": Problem} for status in (400, 404, 413, 422)}


class _Loaded:
    def __init__(self, atlas: Atlas) -> None:
        self.atlas = atlas
        self.pages = {page.id: page for page in atlas.pages}

    @cached_property
    def map(self) -> str:
        return web_map(self.atlas.state, lay_out(self.atlas.state))


class _Stored:
    """The atlas on disk, loaded again whenever a command has replaced it."""

    def __init__(self, out: str | os.PathLike[str]) -> None:
        self._file = atlas_file(out)
        self._lock = threading.Lock()
        self._stamp = self._read_stamp()
        self._loaded = _Loaded(load(self._file))

    def _read_stamp(self) -> tuple[int, int] | None:
        status = self._file.stat() if self._file.exists() else None
        return status and (status.st_ino, status.st_mtime_ns)

    def __call__(self) -> _Loaded:
        with self._lock:
            if (stamp := self._read_stamp()) not in (None, self._stamp):
                self._loaded = _Loaded(load(self._file))
                self._stamp = stamp
            return self._loaded


def _atlas_routes(stored: _Stored) -> APIRouter:
    routes = APIRouter(responses=_PROBLEMS)

    @routes.get("/", response_class=HTMLResponse, include_in_schema=False)
    def map_page() -> str:
        return stored().map

    @routes.get("/topics")
    def topics() -> list[Topic]:
        """Each topic, followed by its subtopics."""
        return stored().atlas.state.topics

    @routes.get("/pages")
    def pages(
        topic: int | None = None,
        subtopic: int | None = None,
        offset: Annotated[int, Query(ge=0)] = 0,
        limit: Annotated[int, Query(ge=1, le=1000, description="At most 1000; 100 by default.")] = 100,
    ) -> list[PlacedPage]:
        """Pages in the order of the input, of one topic or subtopic if that is given."""
        chosen = [p for p in stored().pages.values() if topic in (None, p.topic) and subtopic in (None, p.subtopic)]
        return chosen[offset : offset + limit]

    @routes.get("/page")
    def page(id: str) -> PlacedPage:
        """One page, with the words that put it in its topic and its most similar pages."""
        if not (found := stored().pages.get(id)):
            raise HTTPException(404, "no page has this id")
        return found

    @routes.get("/search")
    def search(
        q: Annotated[str | None, Query(max_length=1000, description="Words to search for.")] = None,
        like: Annotated[str | None, Query(description="In place of q, the id of a page.")] = None,
        limit: Annotated[int, Query(ge=1, le=1000)] = 10,
    ) -> list[Hit]:
        """Pages by words and meaning, the best first."""
        if (q is None) == (like is None):
            raise HTTPException(422, "give either q or like")
        return stored().atlas.search(q, like=like, limit=limit)

    return routes


def _group(request: ClusterRequest) -> ClusterResponse:
    pages = [Page(one.text or one.snippet, id=one.id, url=one.url, title=one.title) for one in request.documents]
    atlas = cluster(
        pages,
        query=request.query,
        topics=request.topics,
        language=request.language,
        seed=request.seed,
        jobs=1,
        text=False,
        embed=False,  # a request must cause no download
    )
    surest = sorted(atlas.pages, key=lambda page: -page.confidence)
    groups = []
    for topic in atlas.topics:
        own = [page for page in surest if page.topic == topic.topic]
        found = {"documents": [page.position for page in own], "ids": [page.id for page in own]}
        groups.append(
            Group.model_validate({"topic": topic.topic, "name": topic.name, "keywords": topic.keywords, **found})
        )
    return ClusterResponse(topics=groups, labels=atlas.labels)


def create_app(
    out: str | os.PathLike[str] | None = None, *, hosts: Iterable[str] = (), jobs: int | None = None
) -> FastAPI:
    """The ASGI application. `hosts` are the names that it answers to, beside those of loopback."""
    app = FastAPI(title="antmap", version=__version__, docs_url=None, redoc_url=None)
    app.add_middleware(Guards, hosts=hosts)
    # More requests at once would only slow each other, and each takes memory.
    turns = threading.Semaphore(jobs or 2)

    @app.post("/cluster", responses=_PROBLEMS)
    def cluster_results(request: ClusterRequest) -> ClusterResponse:
        """Group search results into named topics. Nothing is kept."""
        with turns:
            return _group(request)

    @app.get("/docs", response_class=HTMLResponse, include_in_schema=False)
    def docs(request: Request) -> str:
        return docs_page(app.openapi(), str(request.base_url))

    @app.exception_handler(AntmapError)
    def refuse(_: Request, error: AntmapError) -> JSONResponse:
        return JSONResponse({"detail": str(error)}, 422)

    @app.exception_handler(RequestValidationError)
    def explain(_: Request, error: RequestValidationError) -> JSONResponse:
        faults = "; ".join(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:5])
        return JSONResponse({"detail": faults.encode(errors="replace").decode()}, 422)

    if out is None:
        app.add_api_route("/", lambda: RedirectResponse("docs"), include_in_schema=False)
    else:
        app.include_router(_atlas_routes(_Stored(out)))
    _group(ClusterRequest.model_validate({"documents": [{"text": "load the kernels"}, {"text": "before any request"}]}))
    return app
