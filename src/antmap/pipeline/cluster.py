"""The main job: read a pile, and hand it to a method."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from antmap.common.arrays import Floats, Ints
from antmap.common.memory import release_memory
from antmap.common.progress import Progress
from antmap.common.settings import Settings
from antmap.common.single_file import write_file
from antmap.parallel import threads
from antmap.pipeline.intake import check_categories, read_pile
from antmap.reading.pile import Pile
from antmap.records.categories import Category
from antmap.records.film import Film

if TYPE_CHECKING:
    from antmap.store.state import State
    from antmap.text.terms import Terms


def _method(
    settings: Settings, categories: Sequence[Category]
) -> Callable[["State", Callable[[Ints], "Terms"], Progress, Film | None], "State"]:
    """Imported while the pile is being read. The paper's walk takes seconds to compile, and few runs need it."""
    from antmap.pipeline import colony

    if settings.paper:
        from antmap.pipeline import paper

        return paper.group
    return partial(colony.group, categories=categories)


def cluster_pile(
    pile: Pile,
    settings: Settings,
    jobs: int | None,
    progress: Progress,
    animate: Path | None = None,
    vectors: Floats | None = None,
    categories: Sequence[Category] = (),
    meanwhile: Callable[[], object] = lambda: None,
) -> "State":
    """`meanwhile` may be called more than once, and first while the workers read."""
    check_categories(categories, settings)
    if settings.embed:
        from antmap.vectors.encoder import check_installed

        check_installed()
    film = None
    if animate:
        from antmap.report.animation import check_animation, write_animation

        film = Film()
        check_animation(animate)

    def load() -> None:
        _method(settings, categories)
        meanwhile()

    with threads(jobs):
        read = read_pile(pile, settings, jobs, progress, load)
        from antmap.pipeline.start import start_state
        from antmap.report.colours import with_colours

        state, terms = start_state(read, settings, progress, vectors)
        del read
        state = with_colours(_method(settings, categories)(state, terms.take, progress, film))
    del terms
    release_memory(len(state.pages))
    if animate and film:
        check_animation(animate)
        film.pages.append(state.pages.cells)
        write_file(animate, partial(write_animation, film, state), overwrite=True)
    return state
