"""The main job: read a pile, and hand it to a method."""

import importlib
from functools import partial
from types import ModuleType

from antmap.errors import UsageError
from antmap.parallel import threads
from antmap.progress import COMPILING, Progress
from antmap.result import Result
from antmap.settings import Settings
from antmap.text.gather import gather
from antmap.text.pile import Pile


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


def cluster_pile(pile: Pile, settings: Settings, jobs: int | None, progress: Progress) -> Result:
    load = partial(load_recipe, "colony", progress)
    read = gather(pile, jobs, progress, meanwhile=load)
    if settings.topics and settings.topics > len(read.pages):
        pages = f"{len(read.pages):,} page{'s' * (len(read.pages) > 1)}"
        raise UsageError(f"cannot make {settings.topics:,} topics of {pages}")
    with threads(jobs):
        result: Result = load().run(read, settings, progress)
    return result
