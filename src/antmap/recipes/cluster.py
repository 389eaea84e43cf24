"""The main job: read a pile, and hand it to a method."""

import importlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import ModuleType

from antmap.errors import UsageError
from antmap.film import Film
from antmap.parallel import threads
from antmap.progress import COMPILING, Progress
from antmap.result import Result
from antmap.settings import PAPER_PAGE_LIMIT, Settings
from antmap.store.single import write_file
from antmap.text.gather import Gathered, gather
from antmap.text.pile import Pile

_TOO_MANY = f"the paper's method keeps every distance, and so has a limit of {PAPER_PAGE_LIMIT:,} pages"


def load_recipe(name: str, progress: Progress) -> ModuleType:
    """Import a recipe, and with it its kernels. Say so if they must first be compiled."""
    from numba.core import event

    class Announcer(event.Listener):
        def on_start(self, _: object) -> None:
            progress(COMPILING, 0, None)

        def on_end(self, _: object) -> None:
            pass

    with event.install_listener("numba:compile", Announcer()):
        return importlib.import_module(f"antmap.recipes.{name}")


def read_for(
    pile: Pile, settings: Settings, jobs: int | None, progress: Progress, meanwhile: Callable[[], object]
) -> Gathered:
    """Read a pile in the way of the chosen method, and check that it suits the settings."""
    limit = (PAPER_PAGE_LIMIT, _TOO_MANY) if settings.paper else None
    read = gather(pile, jobs, progress, meanwhile, whole=settings.paper is not None, limit=limit)
    if settings.topics and settings.topics > len(read.pages):
        pages = f"{len(read.pages):,} page{'s' * (len(read.pages) > 1)}"
        raise UsageError(f"cannot make {settings.topics:,} topics of {pages}")
    return read


def cluster_pile(
    pile: Pile, settings: Settings, jobs: int | None, progress: Progress, animate: Path | None = None
) -> Result:
    film = None
    if animate:
        from antmap.report.animation import check_animation, write_animation

        film = Film()
        check_animation(animate)
    load = partial(load_recipe, "paper" if settings.paper else "colony", progress)
    read = read_for(pile, settings, jobs, progress, meanwhile=load)
    with threads(jobs):
        result: Result = load().run(read, settings, progress, film)
    if animate and film:
        check_animation(animate)
        write_file(animate, partial(write_animation, film), overwrite=True)
    return result
