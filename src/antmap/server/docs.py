"""The OpenAPI description as a page that loads nothing, since the usual viewers come from the network."""

import json
import shlex
from html import escape
from typing import Any
from urllib.parse import urlencode

from antmap.server.guards import MOST_REQUEST_BYTES
from antmap.server.models import CLUSTER_EXAMPLE, LONGEST_QUERY, MOST_DOCUMENTS, MOST_HITS, MOST_PAGES
from antmap.store.state import State

NO_ATLAS = (
    "No folder was given, so there is no map and only POST /cluster is served. "
    "For a map, run `antmap cluster SOURCE -o OUT`, then `antmap serve OUT`."
)
_STYLE = (
    ":root{color-scheme:light dark}body{max-width:52em;margin:2em auto;padding:0 1em;font:15px/1.5 system-ui}"
    "td{padding:.2em 1.5em .2em 0;vertical-align:top}h3{margin:1.6em 0 .3em}"
    "pre{padding:1em;background:#8882;overflow:auto}"
)
_LIMITS = (
    f"A request may have {MOST_REQUEST_BYTES >> 20} MB and {MOST_DOCUMENTS:,} documents, and a query {LONGEST_QUERY:,} "
    f"characters. An answer has at most {MOST_PAGES:,} pages or {MOST_HITS:,} hits. "
    'An error is {"detail": "..."}, with the status 404 for an unknown page or topic, 413 for too many bytes, '
    "and 422 for any other fault of the request."
)


def _type(schema: dict[str, Any]) -> str:
    if "$ref" in schema:
        name = escape(schema["$ref"].rpartition("/")[2])
        return f'<a href="#{name}">{name}</a>'
    if "anyOf" in schema:
        return " or ".join(map(_type, schema["anyOf"]))
    return f"list of {_type(schema['items'])}" if "items" in schema else escape(schema.get("type", "any"))


def _table(rows: list[tuple[str, dict[str, Any], str]]) -> str:
    cells = (f"<tr><td><code>{escape(name)}</code><td>{_type(schema)}<td>{escape(text)}" for name, schema, text in rows)
    return f"<table>{''.join(cells)}</table>"


def _examples(base: str, state: State | None) -> dict[str, str]:
    """A command for each route, with a page, a topic and a word that this atlas has."""
    body = json.dumps(CLUSTER_EXAMPLE).replace('{"id"', '\n  {"id"').replace(" \n", "\n")
    examples = {"/cluster": f"curl -H 'Content-Type: application/json' {shlex.quote(base + 'cluster')} -d '{body}'"}
    if state is None:
        return examples
    topic = state.main_topics[0]
    parameters: dict[str, dict[str, object]] = {
        "topics": {},
        "pages": {"topic": topic.topic, "limit": 5},
        "page": {"id": state.pages.id[0]},
        "text": {"id": state.pages.id[0]},
        "search": {"q": topic.keywords[0] if topic.keywords else "example", "limit": 5},
    }
    for route, values in parameters.items():
        url = f"{base}{route}?{urlencode(values)}".removesuffix("?")
        examples[f"/{route}"] = f"curl {shlex.quote(url)}"
    return examples


def docs_page(description: dict[str, Any], base: str, state: State | None) -> str:
    """`state` is that of the atlas which is served, if any is."""
    examples = _examples(base, state)
    parts = [
        f'<!doctype html><meta charset="utf-8"><title>antmap API</title><style>{_STYLE}</style><h1>antmap API</h1>',
        f"<p>{escape(NO_ATLAS)}" if state is None else '<p>This server also shows <a href="./">the map</a>.',
        '<p>Programs can read <a href="openapi.json">openapi.json</a>.',
        f"<h2>Limits</h2><p>{escape(_LIMITS)}<h2>Routes</h2>",
    ]
    for path, operations in description["paths"].items():
        for method, operation in operations.items():
            rows = [(p["name"], p["schema"], p.get("description", "")) for p in operation.get("parameters", [])]
            bodies = {"request body": operation.get("requestBody", {}), "answer": operation["responses"]["200"]}
            rows += [
                (name, media["schema"], "")
                for name, body in bodies.items()
                for media in body.get("content", {}).values()
            ]
            parts.append(
                f"<h3>{method.upper()} {escape(path)}</h3><p>{escape(operation.get('description', ''))}{_table(rows)}"
            )
            parts.append(f"<pre>{escape(examples[path])}</pre>")
    parts.append("<h2>Types</h2>")
    for name, schema in description["components"]["schemas"].items():
        rows = [(field, kind, kind.get("description", "")) for field, kind in schema.get("properties", {}).items()]
        parts.append(f'<h3 id="{escape(name)}">{escape(name)}</h3>')
        parts.append(f"<p>{escape(schema.get('description', ''))}{_table(rows)}")
    return "".join(parts)
