"""The main job: read a pile, and hand it to a method."""

import importlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import ModuleType

import numpy as np

from antmap.arrays import Floats
from antmap.errors import AntmapError, UsageError
from antmap.film import Film
from antmap.parallel import threads
from antmap.progress import COMPILING, Progress
from antmap.result import Growth, Result
from antmap.settings import PAPER_PAGE_LIMIT, Settings
from antmap.store.single import write_file
from antmap.text.gather import Gathered, gather
from antmap.text.pile import Pile
from antmap.vectors.encoder import check_installed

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
    pile: Pile,
    settings: Settings,
    jobs: int | None,
    progress: Progress,
    animate: Path | None = None,
    vectors: Floats | None = None,
) -> Result:
    film = None
    if settings.model is not None:
        check_installed()
    if animate:
        from antmap.report.animation import check_animation, write_animation

        film = Film()
        check_animation(animate)
    load = partial(load_recipe, "paper" if settings.paper else "colony", progress)
    handed = [read_for(pile, settings, jobs, progress, meanwhile=load)]
    with threads(jobs):
        # No reference stays here, so the recipe can free what it has finished with.
        result: Result = load().run(handed.pop(), settings, progress, film, vectors)
    if animate and film:
        check_animation(animate)
        write_file(animate, partial(write_animation, film), overwrite=True)
    return result


def add_pile(
    result: Result, pile: Pile, prune: bool, vectors: Floats | None, jobs: int | None, progress: Progress
) -> tuple[Result, Growth]:
    settings = result.settings
    if settings.paper:
        raise AntmapError(
            "an atlas of the paper's method cannot grow, as its walk sorts all pages at once; cluster anew"
        )
    if settings.own_vectors != (vectors is not None):
        made = (
            "was made from your own vectors, so new pages need theirs"
            if settings.own_vectors
            else "has no vectors of yours"
        )
        raise AntmapError(f"this atlas {made}: see `vectors` of Atlas.add in Python")
    if settings.model:
        check_installed()
    load = partial(load_recipe, "grow", progress)
    read = gather(pile, jobs, progress, load)
    with threads(jobs):
        grown: tuple[Result, Growth] = load().grow(result, read, prune, vectors, progress)
    return grown


def checked_vectors(vectors: object) -> Floats | None:
    if vectors is None:
        return None
    try:
        array = np.asarray(vectors, np.float64)
    except (TypeError, ValueError) as error:
        raise UsageError(f"vectors must be a dense array of numbers: {error}") from None
    if array.ndim != 2 or not array.size or not np.isfinite(array).all():
        raise UsageError(
            f"vectors must be finite numbers with a row for each input; these have the shape {array.shape}"
        )
    scaled: Floats = array / (np.abs(array).max() or 1)
    return scaled
