"""Commands that change an atlas: `add`, `regroup` and `undo`."""

from typing import Any

import click

from antmap.cli import options
from antmap.cli.progress import progress_bars
from antmap.cli.sources import open_pile, source_name, source_options
from antmap.cli.terminal import show


@click.command(cls=options.HeadedCommand)
@options.atlas
@click.option("--prune", is_flag=True, help="Remove the pages that are known to be gone from these sources.")
@click.option("--restore", is_flag=True, help="Also take in the pages that you had removed.")
@source_name
@options.jobs
@source_options
def add(**given: Any) -> None:
    """Place new pages in an atlas. Old pages keep their cells, topics and names.

    A source is read with the options that it had before. Give an option to change it, or an empty value to clear it.
    """
    from antmap.atlas import editing, load
    from antmap.cli.summary import show_growth
    from antmap.reading.recognition import recognise
    from antmap.store.snapshot import atlas_file

    pile = open_pile(given, atlas_file(given["out"]).parent)
    with progress_bars() as progress:
        # A crawl may take hours, so it runs before the atlas is locked.
        pile = recognise(pile, load(given["out"]).state.sources, given["source"])
        for source in pile.sources:
            source.prepare(progress)
        with editing(given["out"], jobs=given["jobs"]) as atlas:
            growth = atlas.add(
                pile, prune=given["prune"], restore=given["restore"], source=given["source"], progress=progress
            )
            progress("Writing", 0, None)
    show_growth(growth, atlas.state)


@click.command(cls=options.HeadedCommand)
@options.atlas
@options.topics
@options.categories
@click.option("--no-categories", is_flag=True, help="Let the atlas's categories go, and find topics freely.")
@options.jobs
def regroup(out: str, topics: int | None, categories: str | None, no_categories: bool, jobs: int | None) -> None:
    """Fit an atlas's model and topics again, without reading its sources. Your corrections stay."""
    from antmap.atlas import editing
    from antmap.cli.summary import show_topics
    from antmap.records.texts import how_to_get_text
    from antmap.records.topics import gap_notes

    if categories and no_categories:
        raise click.UsageError("pass either --categories or --no-categories")
    with progress_bars() as progress, editing(out, jobs=jobs) as atlas:
        atlas.regroup(topics, categories=[] if no_categories else categories, progress=progress)
        progress("Writing", 0, None)
    show_topics(atlas.topics)
    for note in gap_notes(atlas.gaps):
        show(note)
    if atlas.state.settings.keep_text and not atlas.state.pages.has_text.all():
        show(f"Names come from titles and excerpts; {how_to_get_text(keeps_text=True)}.")


@click.command(cls=options.HeadedCommand)
@options.atlas
def undo(out: str) -> None:
    """Take back the last change, up to ten times."""
    from antmap.atlas import undo_stored

    with progress_bars("Taking back"):
        change = undo_stored(out)
    show(f"Took back: {change.summary if change else 'a new clustering'}.")


COMMANDS = add, regroup, undo
