"""The OpenAPI description as a page that loads nothing, since the usual viewers come from the network."""

from html import escape
from typing import Any

_STYLE = (
    ":root{color-scheme:light dark}body{max-width:52em;margin:2em auto;padding:0 1em;font:15px/1.5 system-ui}"
    "td{padding:.2em 1.5em .2em 0;vertical-align:top}h3{margin:1.6em 0 .3em}"
    "pre{padding:1em;background:#8882;overflow:auto}"
)
_EXAMPLE = """curl -H 'Content-Type: application/json' {base}cluster -d '{{"query": "jaguar", "documents": [
  {{"title": "Jaguar cars", "text": "New cars and dealers"}}, {{"title": "The jaguar", "text": "A big cat"}}]}}'"""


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


def docs_page(description: dict[str, Any], base: str) -> str:
    parts = [
        f'<!doctype html><meta charset="utf-8"><title>antmap API</title><style>{_STYLE}</style><h1>antmap API</h1>'
    ]
    parts.append(
        f'<p>Programs can read <a href="openapi.json">openapi.json</a>.<pre>{escape(_EXAMPLE.format(base=base))}</pre>'
    )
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
    parts.append("<h2>Types</h2>")
    for name, schema in description["components"]["schemas"].items():
        rows = [(field, kind, kind.get("description", "")) for field, kind in schema.get("properties", {}).items()]
        parts.append(f'<h3 id="{escape(name)}">{escape(name)}</h3>{_table(rows)}')
    return "".join(parts)
