"""Commands that only read an atlas: `show`, `search`, `export` and `serve`."""

import json
from dataclasses import asdict
from pathlib import Path

import click

from antmap.cli import options
from antmap.cli.terminal import counted, say, show, show_table
from antmap.errors import UsageError


@click.command("show", cls=options.HeadedCommand)
@options.atlas
@click.option("--topic", metavar="N", help="List the pages of a topic, such as 3, or of a subtopic, such as 3.1.")
@click.option("--page", metavar="ID", help="Show one page, and why it is where it is.")
@options.as_json
def show_command(out: str, topic: str | None, page: str | None, as_json: bool) -> None:
    """Show an atlas's topics, one topic's pages, or one page."""
    from antmap.cli.summary import show_topics
    from antmap.store.database import atlas_file, read_topics

    file = atlas_file(out)
    if topic is not None and page is not None:
        raise UsageError("give --topic or --page, not both")
    if topic is not None:
        _show_topic(file, topic, as_json)
    elif page is not None:
        _show_page(file, page, as_json)
    elif as_json:
        print(json.dumps([asdict(one) for one in read_topics(file)]))
    else:
        show_topics(read_topics(file))


def _show_topic(file: Path, number: str, as_json: bool) -> None:
    from antmap.result import find_topic
    from antmap.store.database import read_pages, read_topics

    topic = find_topic(read_topics(file), number)
    pages = [page for page in read_pages(file, "topic", [topic.topic]) if topic.subtopic in (None, page.subtopic)]
    pages.sort(key=lambda page: -page.confidence)
    if as_json:
        print(json.dumps([asdict(page) for page in pages]))
        return
    show(f"Topic {topic.number}: {topic.name} ({counted(topic.pages, 'page')})")
    show(f"Keywords: {', '.join(topic.keywords)}")
    if topic.links_inside or topic.links_outside:
        links = f"{topic.links_inside:,} within it, {topic.links_outside:,} to other topics"
        show(f"Links: {links}; {counted(topic.orphans, 'page')} without a link to them")
    show()
    rows = (
        (p.id, p.confidence, "" if p.subtopic is None else p.subtopic, ", ".join(p.flags), p.title or p.excerpt[:100])
        for p in pages
    )
    show_table(("Id", "Confidence", "Subtopic", "Flags", "Title"), rows)


def _show_page(file: Path, id: str, as_json: bool) -> None:
    from antmap.store.database import read_pages, read_skips

    found = read_pages(file, "id", [id]) or read_pages(file, "url", [id] if id else [])
    if not found:
        skips = read_skips(file, id)
        raise UsageError(f"{id!r} was skipped: {skips[0].reason}" if skips else f"no page has the id {id!r}")
    page = found[0]
    if as_json:
        print(json.dumps(asdict(page)))
        return
    facts = {
        **{"Id": page.id, "Title": page.title, "URL": page.url, "Source": page.source, "Date": page.date},
        "Text": f"{counted(page.word_count, 'word')} ({page.language}): {page.excerpt}",
        "Topic": f"{page.topic}: {page.topic_name}",
        "Subtopic": page.subtopic_name and f"{page.topic}.{page.subtopic}: {page.subtopic_name}",
        "Confidence": f"{page.confidence:.2f}",
        "Because of": ", ".join(page.words),
        **{"Flags": ", ".join(page.flags), "Copy of": page.duplicate_of, "Fits section": page.fits_section},
        "Links": f"{page.links_in:,} in, {page.links_out:,} out" * bool(page.links_in or page.links_out),
    }
    for name, value in (*facts.items(), *page.kept.items()):
        if value:
            show(f"{name + ':':14}{value}")
    if similar := sorted(read_pages(file, "id", page.similar), key=lambda other: page.similar.index(other.id)):
        show()
        show_table(("Similar page", "Topic", "Title"), ((p.id, p.topic, p.title or p.excerpt[:100]) for p in similar))


@click.command(cls=options.HeadedCommand)
@options.atlas
@click.argument("words", nargs=-1)
@click.option("--like", metavar="ID", help="Find the pages most like this one.")
@click.option("--limit", type=click.IntRange(1), metavar="N", default=10, help="Pages to list.  [default: 10]")
@options.as_json
def search(out: str, words: tuple[str, ...], like: str | None, limit: int, as_json: bool) -> None:
    """Find pages by words and meaning."""
    from antmap.atlas import load

    atlas = load(out)
    hits = atlas.search(" ".join(words) if words else None, like=like, limit=limit)
    if as_json:
        print(json.dumps([asdict(hit) for hit in hits]))
    elif not hits:
        say("No page matches.")
    else:
        pages = {page.id: page for page in atlas.result.pages}
        rows = (
            (h.rank, h.score, h.id, (h.title or pages[h.id].excerpt)[:60], f"{h.topic}: {pages[h.id].topic_name}")
            for h in hits
        )
        show_table(("Rank", "Score", "Id", "Title", "Topic"), rows)


@click.command(cls=options.HeadedCommand)
@options.atlas
@click.argument("file", type=click.Path())
@click.option("--overwrite", is_flag=True, help="Replace FILE, with any notes in it.")
def export(out: str, file: str, overwrite: bool) -> None:
    """Write the audit workbook (.xlsx), or the exact rows (.jsonl, .parquet)."""
    from antmap.atlas import load

    load(out).export(file, overwrite=overwrite)
    show(f"Wrote {file}.")


@click.command(cls=options.HeadedCommand)
@click.argument("out", required=False, type=click.Path())
@click.option("--host", default="127.0.0.1", show_default=True, help="Address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", default=8000, help="[default: 8000]")
@click.option("--allow-host", multiple=True, metavar="NAME", help="Another name under which clients reach the server.")
@options.jobs
def serve(out: str | None, host: str, port: int, allow_host: tuple[str, ...], jobs: int | None) -> None:
    """Serve an atlas over HTTP, and group the search results that are posted to /cluster."""
    from antmap.extras import require

    for module in "fastapi", "uvicorn":
        require(module, "serve", "antmap serve")
    from antmap.server import run_server

    run_server(
        out, host, port, allow_host, jobs, lambda url: say(f"Serving on {url}; the API is described at {url}/docs")
    )


COMMANDS = show_command, search, export, serve
