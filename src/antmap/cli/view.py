"""Commands that only read an atlas: `predict`, `search`, `export` and `serve`."""

import json
import sys
from collections.abc import Iterable
from contextlib import closing
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from antmap.cli import options
from antmap.cli.progress import progress_bars
from antmap.cli.sources import file_options, open_pile, source_name
from antmap.cli.terminal import say, show, show_json_line, show_table
from antmap.common import urls
from antmap.common.errors import UsageError
from antmap.common.progress import silent
from antmap.common.wording import counted

if TYPE_CHECKING:
    from antmap.atlas import Atlas
    from antmap.reading.pile import Pile
    from antmap.records.outcomes import Prediction

_PREDICTED = ("id", "topic", "topic_name", "subtopic", "confidence", "flags")


@click.command(cls=options.HeadedCommand)
@options.atlas
@source_name
@click.option("-o", "--output", metavar="FOLDER", help="Write Parquet parts into this folder or fsspec URL.")
@click.option("--overwrite", is_flag=True, help="Replace the labels in FOLDER.")
@click.option("--scheduler", metavar="ADDRESS", help="Read, label and write on this Dask cluster.")
@options.jobs
@file_options
def predict(**given: Any) -> None:
    """Print the topic that each page would get, as JSON Lines. The atlas is not changed.

    The keys are id, topic, topic_name, subtopic, confidence and flags. What was skipped goes to standard error.
    With -o or --scheduler, pages are labelled batch by batch, so that any number fit in memory.
    """
    from antmap.atlas import load
    from antmap.reading.gather import no_pages

    if given["overwrite"] and given["output"] is None:
        raise UsageError("--overwrite is used only with -o")
    pile = open_pile(given)  # first, since it may fork, and no copy of the process should hold the atlas open
    atlas = load(given["out"], jobs=given["jobs"])
    if given["output"] is not None:
        _write_parts(atlas, pile, given)
    elif given["scheduler"]:
        _print_from_cluster(atlas, pile, given)
    else:
        with progress_bars() as progress:
            predictions = atlas.predict(pile, source=given["source"], progress=progress)
        if all(prediction.skipped for prediction in predictions):
            raise no_pages(pile.account)
        _print_predictions(predictions)


def _write_parts(atlas: "Atlas", pile: "Pile", given: dict[str, Any]) -> None:
    chosen = {name: given[name] for name in ("source", "scheduler", "overwrite")}
    folder: str = given["output"]
    with progress_bars() as progress:
        done = atlas.predict(pile, output=folder, progress=progress, **chosen)
    show(f"Labelled {counted(done.pages, 'page')}, in {counted(done.parts, 'part')} in {urls.public(folder)}.")
    if done.skipped:
        show(f"{done.skipped:,} skipped: their rows have the topic -1, and the reason in the column skipped.")


def _print_from_cluster(atlas: "Atlas", pile: "Pile", given: dict[str, Any]) -> None:
    from antmap.pipeline.bulk import stream_predictions
    from antmap.reading.recognition import recognise

    pile = recognise(pile, atlas.state.sources, given["source"])
    # A bar would be drawn through the lines.
    with closing(stream_predictions(atlas.state, pile, given["scheduler"], silent, needs_pages=True)) as predictions:
        _print_predictions(predictions)


def _print_predictions(predictions: Iterable["Prediction"]) -> None:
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
        pages = state.pages_with([hit.id for hit in hits])
        rows = (
            (hit.rank, hit.score, hit.id, (hit.title or excerpt)[:60], f"{hit.topic}: {names[hit.topic]}")
            for hit, excerpt in zip(hits, pages.excerpt, strict=True)
        )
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
