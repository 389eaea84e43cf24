"""The `antmap` command. Commands import what they need as they run, so that `--help` is quick."""

import gc
import os
import sys
import warnings

import click

from antmap.cli import apply, cluster, correct, edit, experiment, name, show, sources, tabulate, view
from antmap.cli.options import OWN_PROCESS
from antmap.cli.terminal import say, show_warning
from antmap.cli.wildcards import expand_paths_of
from antmap.common.errors import AntmapError, AntmapWarning, UsageError
from antmap.common.version import __version__


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, message="antmap %(version)s")
def antmap() -> None:
    """Sort web pages into named topics and draw them as a map. Try `antmap demo`."""


for module in cluster, sources, show, tabulate, view, edit, correct, apply, name, experiment:
    for command in module.COMMANDS:
        expand_paths_of(command)
        antmap.add_command(command)


def run(arguments: list[str] | None = None, context: str | None = None) -> int:
    """The exit status: 0 done, 1 failed, 2 wrong call, 130 interrupted."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("always", AntmapWarning)
            warnings.showwarning = show_warning
            return int(
                antmap.main(arguments, "antmap", standalone_mode=False, windows_expand_args=False, obj=context) or 0
            )
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return 2
    except click.ClickException as error:
        say(f"error: {error.format_message()}")
        return error.exit_code
    except (AntmapError, OSError) as error:
        say(f"error: {error}")
        return 2 if isinstance(error, UsageError) else 1
    except MemoryError:
        say("error: out of memory")
        return 1
    except click.Abort:
        say("interrupted")
        return 130


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads would spin as numpy starts
    gc.set_threshold(200_000, 50, 100)  # a run makes many objects and few cycles
    sys.setswitchinterval(0.0005)  # a thread that comes back from a kernel or a write would wait ten times as long
    for stream in sys.stdout, sys.stderr:
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    status = run(context=OWN_PROCESS)
    gc.freeze()  # or Python spends a tenth of a second on numba's objects as it exits
    sys.exit(status)
