"""`antmap.cluster`: from a user's pages and options to a new atlas."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from antmap.common.errors import UsageError
from antmap.common.files import AnyPath
from antmap.common.progress import Progress, silent
from antmap.common.settings import METHODS, Columns, PaperSettings, Settings, as_strings, check_choice, check_whole
from antmap.parallel import dask_cluster
from antmap.pipeline.cluster import cluster_pile
from antmap.pipeline.intake import checked_vectors
from antmap.reading.pile import as_pile
from antmap.reading.recognition import recognise
from antmap.sources.categories import Categories, as_categories

if TYPE_CHECKING:
    from antmap.atlas import Atlas


def _atlas_class() -> type["Atlas"]:
    """It needs all of antmap, which is imported while the workers read the pile."""
    from antmap.atlas import Atlas

    return Atlas


def _model_name(model: AnyPath) -> str:
    """A folder is remembered by its full path, so that the atlas finds it from anywhere."""
    return str(Path(model).resolve()) if Path(model).is_dir() else str(model)


def cluster(
    pages: object,
    *,
    topics: int | None = None,
    categories: Categories | None = None,
    seed: int = 0,
    jobs: int | None = None,
    query: str | None = None,
    language: str | None = None,
    stop_words: str | Iterable[str] = (),
    links: bool = True,
    text: bool = True,
    embed: bool | Literal["all"] | None = None,
    model: AnyPath | None = None,
    vectors: Any = None,
    method: str = "colony",
    paper: PaperSettings | None = None,
    columns: Columns | None = None,
    source: str | None = None,
    animate: AnyPath | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> "Atlas":
    """Sort pages into named topics and lay them out on a map.

    The same pages and `seed` give the same result, in any order and with any number of `jobs`.

    pages: what `read` gave, a pandas or Polars frame, or an iterable of texts, dicts or `Page` objects.
    topics: their number, which is otherwise chosen.
    categories: your own topics, as a file, or as names, dicts or `Category` objects. Other subjects follow them.
    query: says that the pages are search results, and keeps these words out of the topics.
    language, stop_words: a two-letter code for all pages, and more words to leave out.
    links: whether links, anchor text and the words of URLs count.
    text: whether the atlas keeps each page's text.
    embed: whether to blend in a sentence encoder. By default short texts and mixed languages get one, if the extra
        `embed` is installed; it is then downloaded once. Of a large pile it sees a sample, unless this is "all".
    model: the encoder, by default one that suits the pile's language.
    vectors: your own in place of an encoder's, with a row for each input.
    method, paper: "paper" follows the paper to the letter, with the constants in `paper`.
    columns, source: which columns of a frame or dict hold what, and a name under which to `add` more later.
    animate: a GIF file in which to film the ants.
    scheduler: the address of a Dask scheduler, whose workers then read and encode the pages.
    """
    check_whole("jobs", jobs, 1)
    check_choice("method", method, METHODS)
    if paper and method != "paper":
        raise UsageError('`paper` is used only by method="paper"')
    settings = Settings(
        topics=topics,
        seed=seed,
        paper=paper or PaperSettings() if method == "paper" else None,
        language=(language or "").lower().replace("_", "-").partition("-")[0],
        stop_words=as_strings(stop_words),
        query=query,
        links=links,
        embed=True if model and embed is None else embed,
        model=_model_name(model) if model else None,
        own_vectors=vectors is not None,
        keep_text=text,
    )
    given = [] if categories is None else as_categories(categories)
    pile = recognise(as_pile(pages, columns, source), [], source)
    film = None if animate is None else Path(animate)
    jobs = jobs or pile.jobs
    with dask_cluster(scheduler):
        state = cluster_pile(pile, settings, jobs, progress, film, checked_vectors(vectors), given, _atlas_class)
    return _atlas_class()(state, jobs)
