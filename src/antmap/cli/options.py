"""Options that several commands share, and help that lists them under headings."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

import click

if TYPE_CHECKING:
    from antmap.text.pile import Pile

Decorator: TypeAlias = Callable[[Any], Any]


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


def output(default: str, overwrite: str = "Replace an atlas of other sources.") -> Decorator:
    return together(
        click.option("-o", "--output", type=click.Path(), default=default, show_default=True, help="Folder to write."),
        click.option("--overwrite", is_flag=True, help=overwrite),
    )


atlas = click.argument("out", type=click.Path())
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")
jobs = click.option("--jobs", type=click.IntRange(1), metavar="N", help="Cores to use.  [default: all]")
seed = click.option("--seed", type=click.IntRange(0), metavar="N", default=0, help="Seed of the ants.  [default: 0]")
topics = click.option("--topics", type=click.IntRange(1), metavar="N", help="Number of topics.  [default: chosen]")
sources = together(
    click.argument("sources", metavar="SOURCE...", nargs=-1, required=True, type=click.Path(readable=False)),
    headed("Sources", "--exclude", multiple=True, metavar="GLOB", help="Leave out matching paths and URLs."),
    headed(
        "Sources",
        "--captures",
        type=click.Choice(["latest", "all"]),
        default="latest",
        help="Which captures of one URL count.  [default: latest]",
    ),
    headed("Sources", "--since", metavar="DATE", help="Only pages captured in or after this year, month or day."),
    headed("Sources", "--until", metavar="DATE", help="Only pages captured in or before this year, month or day."),
    *(
        headed("Tables", f"--{role.lower()}-column", metavar="NAME", help=f"The column that holds the {role}.")
        for role in ("text", "HTML", "URL", "title", "id")
    ),
    headed("Tables", "--keep-column", multiple=True, metavar="NAME", help="Carry this column into the output."),
)


def open_pile(options: dict[str, Any]) -> "Pile":
    """The pile that the `sources` and `jobs` options describe."""
    from antmap.atlas import read
    from antmap.settings import Columns

    roles = {role: options[f"{role}_column"] for role in ("text", "html", "url", "title", "id")}
    choices = {name: options[name] for name in ("exclude", "captures", "since", "until", "jobs")}
    return read(options["sources"], columns=Columns(**roles, keep=options["keep_column"]), **choices)
