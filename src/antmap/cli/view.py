"""Commands that only read an atlas: `predict`, `search`, `export` and `serve`."""

import json
import sys
from dataclasses import asdict
from typing import Any

import click

from antmap.cli import options
from antmap.cli.progress import progress_bars
from antmap.cli.sources import file_options, open_pile, source_name
from antmap.cli.terminal import say, show, show_json_line, show_table
from antmap.common.wording import counted

_PREDICTED = ("id", "topic", "topic_name", "subtopic", "confidence", "flags")


@click.command(cls=options.HeadedCommand)
@options.atlas
@source_name
@options.jobs
@file_options
def predict(**given: Any) -> None:
    """Print the topic that each page would get, as JSON Lines. The atlas is not changed.

    The keys are id, topic, topic_name, subtopic, confidence and flags. What was skipped goes to standard error.
    """
    from antmap.atlas import load
    from antmap.reading.gather import no_pages

    pile = open_pile(given)  # first, since it may fork, and no copy of the process should hold the atlas open
    atlas = load(given["out"], jobs=given["jobs"])
    with progress_bars() as progress:
        predictions = atlas.predict(pile, source=given["source"], progress=progress)
    if all(prediction.skipped for prediction in predictions):
        raise no_pages(pile.account)
    for prediction in predictions:
        if prediction.skipped:
            say(f"skipped: {prediction.id}: {prediction.skipped}")
        else:
            show_json_line({name: getattr(prediction, name) for name in _PREDICTED})
    sys.stdout.flush()


@click.command(cls=options.HeadedCommand)
@options.atlas
@click.argument("words", nargs=-1)
@click.option("--like", metavar="ID", help="Find the pages most like this one.")
@click.option("--limit", type=click.IntRange(1), metavar="N", default=10, help="Pages to list.  [default: 10]")
@options.as_json
def search(out: str, words: tuple[str, ...], like: str | None, limit: int, as_json: bool) -> None:
    """Find pages by words and meaning.

    A phrase in quotation marks must match. Keep them from the shell: antmap search OUT '"goat cheese" recipe'
    """
    from antmap.atlas import load
    from antmap.search.query import parse_query

    atlas = load(out)
    hits = atlas.search(" ".join(words) if words else None, like=like, limit=limit)
    if words and parse_query(" ".join(words)).phrases and not atlas.state.pages.has_text.all():
        say("Phrases match only in the title and excerpt of a page whose text the atlas does not keep.")
    if as_json:
        print(json.dumps([asdict(hit) for hit in hits]))
    elif not hits:
        say("No page matches.")
    else:
        state = atlas.state
        names = {topic.topic: topic.name for topic in state.main_topics}
        rows = []
        for hit in hits:
            title = hit.title or state.pages.excerpt[state.row_of(hit.id)]
            rows.append((hit.rank, hit.score, hit.id, title[:60], f"{hit.topic}: {names[hit.topic]}"))
        show_table(("Rank", "Score", "Id", "Title", "Topic"), rows)


@click.command(cls=options.HeadedCommand)
@options.atlas
@click.argument("file", type=click.Path())
@click.option("--overwrite", is_flag=True, help="Replace FILE, with any notes in it.")
@options.headed("Rows", "--text", is_flag=True, help="Give each page's stored text too.")
@options.headed("Rows", "--topic", multiple=True, metavar="N", help="Only this topic or subtopic. May be repeated.")
@options.headed("Rows", "--without-topic", multiple=True, metavar="N", help="Not this one. May be repeated.")
@options.headed("Rows", "--no-copies", is_flag=True, help="Only one of each set of copies and near copies.")
@options.headed(
    "Rows", "--sample", type=click.IntRange(1), metavar="N", help="So many, in equal shares from the topics."
)
@options.headed("Rows", "--seed", type=click.IntRange(0), metavar="N", default=0, help="Of the sample.  [default: 0]")
@options.headed(
    "Figure", "--colour-by", metavar="WHAT", help="year, site, folder, language or a column.  [default: topic]"
)
@options.headed("Figure", "--size", metavar="SIZE", help="Such as 180x120mm, 7x5in, or 1600x900 in pixels.")
def export(out: str, file: str, **chosen: Any) -> None:
    """Write the audit workbook (.xlsx), the pages' rows (.jsonl, .parquet) or a figure (.svg, .pdf, .png)."""
    from antmap.atlas import load

    with progress_bars() as progress:
        pages = load(out).export(file, **chosen, progress=progress)
    is_short = chosen["sample"] and pages < chosen["sample"]
    show(f"Wrote {file}, with {counted(pages, 'page')}{'; there are no more' if is_short else ''}.")


@click.command(cls=options.HeadedCommand)
@click.argument("out", required=False, type=click.Path())
@click.option("--host", default="127.0.0.1", show_default=True, help="Address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", default=8000, help="[default: 8000]")
@click.option("--allow-host", multiple=True, metavar="NAME", help="Another name under which clients reach the server.")
@click.option("--edit", is_flag=True, help="Let the map rename, move, split, merge, remove and undo.")
@options.jobs
def serve(out: str | None, host: str, port: int, allow_host: tuple[str, ...], edit: bool, jobs: int | None) -> None:
    """Serve an atlas over HTTP, and group the search results that are posted to /cluster."""
    from antmap.common.extras import require

    for module in "fastapi", "uvicorn":
        require(module, "serve", "antmap serve")
    from antmap.server import run_server
    from antmap.server.docs import NO_ATLAS
    from antmap.server.guards import LOOPBACK

    def announce(url: str) -> None:
        say(f"Serving on {url}; the API is described at {url}/docs")
        if out is None:
            say(NO_ATLAS)
        if edit:
            say(f"Edits in the map are saved to {out} as they are made.")
        if edit and not {host, *allow_host} <= set(LOOPBACK):
            say("warning: whoever can open the map can edit it; put a proxy in front that checks who is asking")

    run_server(out, host, port, allow_host, jobs, edit, announce)


COMMANDS = predict, search, export, serve
