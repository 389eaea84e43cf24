"""Commands that correct an atlas's topics: `move`, `split`, `merge`, `rename` and `remove`."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from antmap.cli import options
from antmap.cli.progress import progress_bars
from antmap.cli.terminal import show, show_table
from antmap.common.wording import counted

if TYPE_CHECKING:
    from antmap.store.state import State

_FOLLOWERS_SHOWN = 20  # a screenful


@click.command(cls=options.HeadedCommand)
@options.atlas
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@click.option("--to", metavar="TOPIC", help="A topic or subtopic, by its number or name.")
@click.option("--new", metavar="NAME", help="Make a new topic of these pages.")
@click.option("--with-followers", is_flag=True, help="Also move the pages that would follow them.")
@options.as_json
def move(out: str, ids: tuple[str, ...], to: str | None, new: str | None, with_followers: bool, as_json: bool) -> None:
    """Put pages in another topic, for good. The atlas learns from it, and lists the pages that would follow."""
    from antmap.atlas import editing

    with progress_bars("Moving"), editing(out) as atlas:
        changes = len(atlas.state.history)
        done = atlas.move(ids, to, new=new, with_followers=with_followers)
    if as_json:
        print(json.dumps(asdict(done)))
        return
    verb = "Moved {} to" if len(atlas.state.history) > changes else "Nothing changed: you had put {} in"
    show(f"{verb.format(counted(len(done.moved), 'page'))} topic {done.topic.number}: {done.topic.name}.")
    if done.followers:
        _show_followers(atlas.state, done.followers)


def _show_followers(state: "State", ids: list[str]) -> None:
    pages = state.pages_with(ids[:_FOLLOWERS_SHOWN])
    names = {topic.topic: topic.name for topic in state.main_topics}
    show(f"{counted(len(ids), 'other page')} would follow, and stayed:")
    rows = (
        (id, (title or excerpt)[:60], f"{topic}: {names[topic]}")
        for id, title, excerpt, topic in zip(pages.id, pages.title, pages.excerpt, pages.topic, strict=True)
    )
    show_table(("Id", "Title", "Topic"), rows)
    if len(ids) > _FOLLOWERS_SHOWN:
        show(f"... and {len(ids) - _FOLLOWERS_SHOWN:,} more.")
    show("To move them all, undo this and repeat it with --with-followers.")


@click.command(cls=options.HeadedCommand)
@options.atlas
@click.argument("topic")
@click.option("--into", type=click.IntRange(2), metavar="N", help="The number of parts.  [default: chosen, 2 to 5]")
def split(out: str, topic: str, into: int | None) -> None:
    """Cut a topic or subtopic into parts. The largest keeps its number."""
    from antmap.atlas import editing
    from antmap.cli.summary import show_topics

    with progress_bars("Splitting"), editing(out) as atlas:
        parts = atlas.split(topic, into)
    show_topics(parts)


@click.command(cls=options.HeadedCommand)
@options.atlas
@click.argument("topics", metavar="TOPIC TOPIC...", nargs=-1, required=True)
def merge(out: str, topics: tuple[str, ...]) -> None:
    """Join topics or subtopics under the lowest of their numbers."""
    from antmap.atlas import editing

    with progress_bars("Merging"), editing(out) as atlas:
        merged = atlas.merge(*topics)
    show(f"Topic {merged.number} is now {merged.name}, with {counted(merged.pages, 'page')}.")


@click.command(cls=options.HeadedCommand)
@options.atlas
@click.argument("topic")
@click.argument("name")
def rename(out: str, topic: str, name: str) -> None:
    """Name a topic, such as 3, or a subtopic, such as 3.1."""
    from antmap.atlas import editing

    with progress_bars("Renaming"), editing(out) as atlas:
        atlas.rename(topic, name)
    show(f"Topic {topic} is now {name}.")


@click.command(cls=options.HeadedCommand)
@options.atlas
@click.argument("ids", metavar="[ID...]", nargs=-1)
@click.option("--topic", "topics", multiple=True, metavar="TOPIC", help="All pages of this topic or subtopic.")
def remove(out: str, ids: tuple[str, ...], topics: tuple[str, ...]) -> None:
    """Take pages out of an atlas. They do not come back with their source."""
    from antmap.atlas import editing

    with progress_bars("Removing"), editing(out) as atlas:
        removed = atlas.remove(ids, topic=topics)
    show(f"Removed {counted(len(removed), 'page')}. The atlas has {len(atlas.state.pages):,}.")


COMMANDS = move, split, merge, rename, remove
