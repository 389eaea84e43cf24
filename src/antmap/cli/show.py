"""`antmap show` and `antmap history`, which ask the file for single rows and so start at once on any atlas."""

import json
from contextlib import closing
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from antmap.cli import options
from antmap.cli.terminal import show, show_table, show_text
from antmap.common.errors import UsageError
from antmap.common.wording import counted, first_few

if TYPE_CHECKING:
    from antmap.records.pages import PlacedPage
    from antmap.store.snapshot import Snapshot

_EXCERPT_SHOWN = 100  # characters, in place of a title


@click.command("show", cls=options.HeadedCommand)
@options.atlas
@click.option("--topic", metavar="N", help="List the pages of a topic, such as 3, or of a subtopic, such as 3.1.")
@click.option("--page", metavar="ID", help="Show one page with its text, and why it is where it is.")
@options.as_json
def show_command(out: str, topic: str | None, page: str | None, as_json: bool) -> None:
    """Show an atlas's topics, one topic's pages, or one page."""
    from antmap.cli.summary import show_topics
    from antmap.records.topics import gap_notes
    from antmap.store.queries import read_topics
    from antmap.store.snapshot import Snapshot, atlas_file

    file = atlas_file(out)
    if topic is not None and page is not None:
        raise UsageError("give --topic or --page, not both")
    with closing(Snapshot(file)) as snapshot:
        if topic is not None:
            _show_topic(snapshot, topic, as_json)
        elif page is not None:
            _show_page(snapshot, page, as_json)
        elif as_json:
            print(json.dumps([asdict(one) for one in read_topics(snapshot)]))
        else:
            show_topics(read_topics(snapshot))
            for note in gap_notes(read_topics(snapshot, "gaps")):
                show(note)


def _title(page: "PlacedPage") -> str:
    return page.title or page.excerpt[:_EXCERPT_SHOWN]


def _show_topic(snapshot: "Snapshot", number: str, as_json: bool) -> None:
    from antmap.records.topics import find_topic
    from antmap.store.queries import read_pages, read_topics

    topic = find_topic(read_topics(snapshot), number)
    pages = [page for page in read_pages(snapshot, "topic", [topic.topic]) if topic.subtopic in (None, page.subtopic)]
    pages.sort(key=lambda page: -page.confidence)
    if as_json:
        print(json.dumps([asdict(page) for page in pages]))
        return
    show(f"Topic {topic.number}: {topic.name} ({counted(topic.pages, 'page')})")
    if topic.description:
        show(topic.description)
    show(f"Keywords: {', '.join(topic.keywords)}")
    if topic.links_inside or topic.links_outside:
        links = f"{topic.links_inside:,} within it, {topic.links_outside:,} to other topics"
        show(f"Links: {links}; {counted(topic.orphans, 'page')} without a link to them")
    show()
    rows = (
        (page.id, page.confidence, "" if page.subtopic is None else page.subtopic, ", ".join(page.flags), _title(page))
        for page in pages
    )
    show_table(("Id", "Confidence", "Subtopic", "Flags", "Title"), rows)


def _show_page(snapshot: "Snapshot", id: str, as_json: bool) -> None:
    from antmap.records.texts import how_to_get_text
    from antmap.store.queries import find_text, keeps_text, read_pages, read_skips

    found = read_pages(snapshot, "id", [id]) or read_pages(snapshot, "url", [id] if id else [])
    if not found:
        skips = read_skips(snapshot, id)
        raise UsageError(f"{id!r} was skipped: {skips[0].reason}" if skips else f"no page has the id {id!r}")
    page = found[0]
    text = find_text(snapshot, page.id)
    if as_json:
        print(json.dumps(asdict(page) | {"text": text}))
        return
    for name, value in (*_facts(page).items(), *page.kept.items()):
        if value:
            show(f"{name + ':':14}{value}")
    _show_findings(snapshot, page.id)
    if similar := sorted(read_pages(snapshot, "id", page.similar), key=lambda other: page.similar.index(other.id)):
        show()
        show_table(("Similar page", "Topic", "Title"), ((other.id, other.topic, _title(other)) for other in similar))
    show()
    show_text(page.excerpt if text is None else text)
    if text is None:
        show()
        show(f"Only this excerpt is kept; {how_to_get_text(keeps_text(snapshot))}.")


def _show_findings(snapshot: "Snapshot", id: str) -> None:
    """The libraries for these are loaded only if the atlas may have any."""
    from antmap.store.queries import may_have_findings

    if not may_have_findings(snapshot, id):
        return
    from antmap.audit.broken_links import find_broken_links
    from antmap.audit.changes import find_changes
    from antmap.cli.summary import describe_change
    from antmap.store.database import load_state

    state = load_state(snapshot)
    for change in find_changes(state):
        if change.page == id:
            show(f"{'Last add:':14}{describe_change(change)}")
    if links := [link for link in find_broken_links(state) if link.page == id]:
        show()
        rows = ((link.target, link.problem, link.anchor, link.leads_to) for link in links)
        show_table(("Broken link", "Problem", "Anchor", "Leads to"), rows)


def _facts(page: "PlacedPage") -> dict[str, str]:
    has_links = page.links_in or page.links_out
    return {
        "Id": page.id,
        "Title": page.title,
        "URL": page.url,
        "Source": page.source,
        "Date": page.date,
        "Published": page.published,
        "Text": f"{counted(page.word_count, 'word')} ({page.language})",
        "Kind": page.kind,
        "Topic": f"{page.topic}: {page.topic_name}",
        "Subtopic": page.subtopic_name and f"{page.topic}.{page.subtopic}: {page.subtopic_name}",
        "Confidence": f"{page.confidence:.2f}",
        "Because of": ", ".join(page.words),
        "Flags": ", ".join(page.flags),
        "Why": page.why,
        "Copy of": page.duplicate_of,
        "Translates": page.translation_of,
        "Fits section": page.fits_section,
        "Links": f"{page.links_in:,} in, {page.links_out:,} out" if has_links else "",
    }


@click.command(cls=options.HeadedCommand)
@options.atlas
@options.as_json
def history(out: str, as_json: bool) -> None:
    """List the changes since the pages were clustered, with the pages that each added, updated or removed."""
    from antmap.store.queries import read_history
    from antmap.store.snapshot import Snapshot, atlas_file

    with closing(Snapshot(atlas_file(out))) as snapshot:
        changes = read_history(snapshot)
    if as_json:
        print(json.dumps([{"revision": one.revision, "summary": one.summary} | asdict(one) for one in changes]))
        return
    if not changes:
        show("The atlas is as it was clustered.")
    for change in changes:
        show(f"{change.revision}. {change.time or '(no time kept)'}  {change.command}: {change.summary}")
        for what, ids in ("Added", change.added), ("Updated", change.updated), ("Removed", change.removed):
            if ids:
                show(f"   {what} ({len(ids):,}): {first_few(ids)}")


COMMANDS = show_command, history
