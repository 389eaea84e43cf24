"""What to call an atlas, for a reader who has never seen its sources."""

from collections import Counter
from collections.abc import Iterable

from antmap.store.state import State
from antmap.text.walls import TITLE_SEPARATOR

_SAMPLE = 2000  # pages; plenty to find what most of them share
_LEAST_PAGES = 3  # fewer may share a word by chance
_HOME_PAGES = ("index.html", "index.htm")


def _shared_by_most(values: Iterable[str], pages: int) -> str:
    counts = Counter(filter(None, values))
    return next((value for value, count in counts.most_common(1) if count >= _LEAST_PAGES and 2 * count > pages), "")


def atlas_heading(state: State) -> str:
    """The site's name in most titles, else most pages' host, else the home page's title, else the sources' names."""
    pages = state.pages
    step = len(pages) // _SAMPLE + 1
    titles = list(map(TITLE_SEPARATOR.split, pages.title[::step]))
    ends = (end for parts in titles if len(parts) > 1 for end in (parts[-1], parts[0]))
    source_names = [source.name for source in state.sources]
    hosts = (site for site in pages.site[::step] if site not in source_names)
    home_titles = (title for file, title in zip(pages.file, pages.title, strict=True) if file in _HOME_PAGES)
    return (
        _shared_by_most(ends, len(titles))
        or _shared_by_most(hosts, len(titles))
        or (next(home_titles, "") if len(source_names) == 1 else "")
        or ", ".join(source_names[:3])
    )
