"""The main job: read a pile, and hand it to a method."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from antmap.common.arrays import Floats, Ints
from antmap.common.memory import release_memory
from antmap.common.progress import Progress
from antmap.common.settings import Settings
from antmap.common.single_file import write_file
from antmap.parallel import threads
from antmap.pipeline import colony
from antmap.pipeline.start import check_categories, read_pile, start_state
from antmap.reading.pile import Pile
from antmap.records.categories import Category
from antmap.records.film import Film
from antmap.report.colours import with_colours
from antmap.store.state import State
from antmap.text.terms import Terms
from antmap.vectors.encoder import check_installed


def cluster_pile(
    pile: Pile,
    settings: Settings,
    jobs: int | None,
    progress: Progress,
    animate: Path | None = None,
    vectors: Floats | None = None,
    categories: Sequence[Category] = (),
) -> State:
    check_categories(categories, settings)
    group: Callable[[State, Callable[[Ints], Terms], Progress, Film | None], State]
    group = partial(colony.group, categories=categories)
    if settings.paper:
        from antmap.pipeline import paper  # its walk takes seconds to compile, and few runs need it

        group = paper.group
    if settings.embed:
        check_installed()
    film = None
    if animate:
        from antmap.report.animation import check_animation, write_animation

        film = Film()
        check_animation(animate)
    with threads(jobs):
        state, terms = start_state(read_pile(pile, settings, jobs, progress), settings, progress, vectors)
        state = with_colours(group(state, terms.take, progress, film))
    del terms
    release_memory(len(state.pages))
    if animate and film:
        check_animation(animate)
        film.pages.append(state.pages.cells)
        write_file(animate, partial(write_animation, film, state), overwrite=True)
    return state
