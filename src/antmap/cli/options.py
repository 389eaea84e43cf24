"""Options that several commands share, and help that lists them under headings."""

from collections.abc import Callable
from typing import Any, TypeAlias

import click

Decorator: TypeAlias = Callable[[Any], Any]

OWN_PROCESS = "own process"  # a context's object, when the command is all that its process does


class HeadedOption(click.Option):
    def __init__(self, *names: Any, heading: str, **settings: Any) -> None:
        super().__init__(*names, **settings)
        self.heading = heading


class HeadedCommand(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Options": []}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                sections.setdefault(getattr(parameter, "heading", "Options"), []).append(record)
        for heading, records in sections.items():
            with formatter.section(heading):
                formatter.write_dl(records)


def headed(heading: str, *names: str, **settings: Any) -> Decorator:
    return click.option(*names, cls=HeadedOption, heading=heading, **settings)


def together(*decorators: Decorator) -> Decorator:
    def apply(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def output(default: str, overwrite: str = "Replace an atlas of other sources, or one with edits.") -> Decorator:
    return together(
        click.option("-o", "--output", type=click.Path(), default=default, show_default=True, help="Folder to write."),
        click.option("--overwrite", is_flag=True, help=overwrite),
    )


atlas = click.argument("out", type=click.Path())
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")
jobs = click.option("--jobs", type=click.IntRange(1), metavar="N", help="Cores to use.  [default: all]")
seed = click.option("--seed", type=click.IntRange(0), metavar="N", default=0, help="Seed of the ants.  [default: 0]")
topics = click.option("--topics", type=click.IntRange(1), metavar="N", help="Number of topics.  [default: chosen]")
categories = click.option(
    "--categories",
    type=click.Path(),
    metavar="FILE",
    help="Your own topics: a table with name, and perhaps description and examples.",
)
