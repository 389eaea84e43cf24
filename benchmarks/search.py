"""How often a page's own title finds it first, and how long a search takes.

python benchmarks/search.py OUT... [--query WORDS]...
"""

import argparse
import statistics
import time
from collections import Counter

import antmap

SITE_SEPARATOR = " — "  # as Sphinx puts it before the site's name


def find_titles(atlas: antmap.Atlas, titles: dict[str, str]) -> str:
    """`titles` has the query for each id. Those that two pages share, or that have no word, are left out."""
    uses = Counter(title.casefold() for title in titles.values())
    unique = {id: title for id, title in titles.items() if uses[title.casefold()] == 1 and any(map(str.isalnum, title))}
    if not unique:
        return "none"
    first = 0
    seconds = []
    for id, title in unique.items():
        started = time.perf_counter()
        hits = atlas.search(title)
        seconds.append(time.perf_counter() - started)
        first += bool(hits) and hits[0].id == id
    return f"{first / len(unique):.1%} of {len(unique):,} first, median {1000 * statistics.median(seconds):.0f} ms"


def time_query(folder: str, query: str) -> str:
    atlas = antmap.load(folder)
    seconds = []
    for _ in range(6):
        started = time.perf_counter()
        hits = atlas.search(query)
        seconds.append(time.perf_counter() - started)
    best = (hits[0].title or hits[0].id) if hits else "nothing"
    return f"{seconds[0]:.2f} s at first, then {1000 * statistics.median(seconds[1:]):.0f} ms; finds {best}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", metavar="OUT")
    parser.add_argument("--query", action="append", default=[], help="time this in place of the titles")
    arguments = parser.parse_args()
    for folder in arguments.folders:
        for query in arguments.query:
            print(f"{folder}, {query}: {time_query(folder, query)}")
        if not arguments.query:
            atlas = antmap.load(folder)
            whole = {page.id: page.title for page in atlas.pages}
            short = {id: title.rsplit(SITE_SEPARATOR, 1)[0] for id, title in whole.items()}
            cut = {id: title.rpartition(" ")[0] for id, title in short.items()}
            print(f"{folder}, whole titles: {find_titles(atlas, whole)}")
            print(f"{folder}, titles less the site's name: {find_titles(atlas, short)}")
            print(f"{folder}, and less their last word: {find_titles(atlas, cut)}")


if __name__ == "__main__":
    main()
