"""`antmap apply`, which takes in an edited table."""

import click

from antmap.cli import options
from antmap.cli.progress import progress_bars
from antmap.cli.terminal import show, show_table
from antmap.common.wording import counted


@click.command(cls=options.HeadedCommand)
@options.atlas
@click.argument("file")
def apply(out: str, file: str) -> None:
    """Take in an edited pages.csv, topics.csv or workbook.

    In a page's row, another topic's number or name moves the page, and an unknown name makes a new topic. In a topic's
    row, a new name renames it. If any row cannot be applied, none is.
    """
    from antmap.atlas import editing

    with progress_bars("Applying"), editing(out) as atlas:
        applied = atlas.apply(file)
    for renaming in applied.renamed:
        show(f"Topic {renaming.topic} is now {renaming.name} (was {renaming.old_name}).")
    for topic in applied.new_topics:
        show(f"New topic {topic.number}: {topic.name}, with {counted(topic.pages, 'page')}.")
    if applied.moved:
        names = {topic.number: topic.name for topic in atlas.topics}
        show(f"Moved {counted(len(applied.moved), 'page')}:")
        rows = ((move.id, move.old_topic, move.topic, names[move.topic.partition(".")[0]]) for move in applied.moved)
        show_table(("Id", "From", "To", "Topic"), rows)
    elif not applied.renamed:
        show("Nothing changed: the file has no new edit of a topic.")


COMMANDS = (apply,)
