"""The map that edits, and the routes that only it may call. They are no part of the documented API."""

import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Request
from fastapi.responses import HTMLResponse, JSONResponse
from pydantic import BaseModel, Field, NonNegativeInt

from antmap.atlas import Atlas
from antmap.common.errors import UsageError
from antmap.server.editor import Edit, Editor, StaleMapError

# The page holds the token. No other site may frame it, load it or keep a handle on it, and no cache may store it.
_PAGE_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


class EditRequest(BaseModel):
    version: str  # of the atlas that the map shows


class Rename(EditRequest):
    topic: str
    name: str


class Move(EditRequest):
    pages: list[NonNegativeInt] = Field(min_length=1)  # places in the map's data; ids would not fit in a request
    to: str | None = None
    new: str | None = None


class Split(EditRequest):
    topic: str
    into: int | None = None


class Merge(EditRequest):
    topics: list[str]


class Remove(EditRequest):
    pages: list[NonNegativeInt] = []
    topics: list[str] = []


def _ids(atlas: Atlas, pages: list[int]) -> list[str]:
    if max(pages, default=0) >= len(atlas.state.pages):
        raise UsageError(f"the map has no page {max(pages)}")
    return list(atlas.state.pages.id[pages])


def _check_sender(request: Request, token: str) -> None:
    host = request.headers["host"].lower()  # one that `Guards` knows
    # Behind a proxy the browser may speak HTTPS.
    if request.headers.get("origin", "").lower() not in (f"http://{host}", f"https://{host}"):
        raise HTTPException(403, "only the map that this server gave out can edit, and this request has another Origin")
    if not secrets.compare_digest(request.headers.get("x-antmap-token", "").encode(), token.encode()):
        raise HTTPException(403, "this page is not from the server that is running now; reload it to edit")


def _write_routes(editor: Editor, token: str) -> APIRouter:
    def check_sender(request: Request) -> None:
        _check_sender(request, token)

    routes = APIRouter(prefix="/edit", dependencies=[Depends(check_sender)])

    def answer(request: EditRequest, edit: Edit) -> JSONResponse:
        try:
            return JSONResponse(editor.edit(request.version, edit))
        except StaleMapError as error:
            return JSONResponse({"detail": str(error), **error.catching_up}, 409)

    @routes.post("/rename")
    def rename(request: Rename) -> JSONResponse:
        def edit(atlas: Atlas) -> dict[str, Any]:
            atlas.rename(request.topic, request.name)
            return {}

        return answer(request, edit)

    @routes.post("/move")
    def move(request: Move) -> JSONResponse:
        def edit(atlas: Atlas) -> dict[str, Any]:
            moved = atlas.move(_ids(atlas, request.pages), request.to, new=request.new)
            followers = list(map(atlas.state.row_of, moved.followers))
            return {"topic": moved.topic.number, "moved": len(moved.moved), "followers": followers}

        return answer(request, edit)

    @routes.post("/split")
    def split(request: Split) -> JSONResponse:
        return answer(
            request, lambda atlas: {"parts": [part.number for part in atlas.split(request.topic, request.into)]}
        )

    @routes.post("/merge")
    def merge(request: Merge) -> JSONResponse:
        return answer(request, lambda atlas: {"topic": atlas.merge(*request.topics).number})

    @routes.post("/remove")
    def remove(request: Remove) -> JSONResponse:
        return answer(
            request, lambda atlas: {"removed": len(atlas.remove(_ids(atlas, request.pages), topic=request.topics))}
        )

    @routes.post("/undo")
    def undo(request: EditRequest) -> JSONResponse:
        def edit(atlas: Atlas) -> dict[str, Any]:
            atlas.undo()
            return {}

        return answer(request, edit)

    return routes


def edit_routes(editor: Editor) -> APIRouter:
    token = secrets.token_urlsafe()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        editor.finish()

    routes = APIRouter(include_in_schema=False, lifespan=lifespan)
    routes.add_api_route("/", lambda: HTMLResponse(editor.map(token), headers=_PAGE_HEADERS))
    routes.include_router(_write_routes(editor, token))
    return routes
