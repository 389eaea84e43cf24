"""How well flags find planted faults, and how well an atlas grows and is searched.

    python benchmarks/upkeep.py --site PILE --strangers PILE --articles PILE

Each is a labelled pile. --site and --strangers are folders of HTML on unrelated subjects, and --articles has a few
clear classes.
"""

import argparse
import random
import re
import shutil
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import antmap
from sample import read_labels


def flagged(atlas: antmap.Atlas, flag: str, planted: set[str]) -> str:
    found = {page.id for page in atlas.pages if flag in page.flags}
    others = len(found - planted) / (len(atlas.pages) - len(planted))
    return f"{flag}: {len(found & planted)} of {len(planted)} planted pages, and {others:.1%} of the others"


def plant_in_site(site: Path, strangers: Path, draw: random.Random) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = shutil.copytree(site / "pages", Path(scratch, "site"))
        own = sorted(folder.rglob("*.html"))
        planted = {
            f"stranger{n}.html": file for n, file in enumerate(draw.sample(sorted(strangers.rglob("*.html")), 6))
        }
        for name, file in planted.items():
            shutil.copy(file, folder / name)
        print(flagged(antmap.cluster(antmap.read(folder)), "off-topic", set(planted)))
        pairs = set()
        for file in draw.sample(own, 10):
            copy = file.with_stem(f"{file.stem}-copy")
            sentence = "<p>This one sentence was written again for the copy."
            copy.write_text(re.sub(r"<p>[A-Z][^<.]{30,}", sentence, file.read_text("utf-8"), count=1), "utf-8")
            pairs.add((copy.relative_to(folder).as_posix(), file.relative_to(folder).as_posix()))
        found = {
            (page.id, page.duplicate_of) for page in antmap.cluster(antmap.read(folder)).pages if page.duplicate_of
        }
        print(f"copies: {len(found & pairs)} of {len(pairs)} found, and {len(found - pairs)} other pairs")


def misfile(pages: list[antmap.Page], labels: dict[str, str], draw: random.Random) -> None:
    classes = sorted(set(labels.values()))
    moved = {page.id: draw.choice([c for c in classes if c != labels[page.id]]) for page in draw.sample(pages, 10)}
    filed = [replace(page, id=f"{moved.get(page.id, labels[page.id])}/{page.id}") for page in pages]
    print(flagged(antmap.cluster(filed), "misfiled", {f"{folder}/{id}" for id, folder in moved.items()}))


def grow(pages: list[antmap.Page], labels: dict[str, str], draw: random.Random) -> None:
    classes = sorted(set(labels.values()))
    shuffled = draw.sample(pages, len(pages))
    cut = len(pages) * 4 // 5
    whole, atlas = (antmap.cluster(some, topics=len(classes)) for some in (pages, shuffled[:cut]))
    before = [(page.id, page.x, page.y, page.topic) for page in atlas.pages]
    growth = atlas.add(shuffled[cut:])
    moved = len(set(before) - {(page.id, page.x, page.y, page.topic) for page in atlas.pages})
    f, f_whole = (antmap.evaluate(one, labels).f for one in (atlas, whole))
    print(
        f"80% and then the rest: F {f:.3f}, against {f_whole:.3f}; {moved} moved, {len(growth.new_topics)} new topics"
    )
    for name in classes:
        atlas = antmap.cluster([page for page in pages if labels[page.id] != name], topics=len(classes) - 1)
        growth = atlas.add([page for page in pages if labels[page.id] == name])
        share = max((Counter(growth.labels)[topic.topic] for topic in growth.new_topics), default=0) / len(
            growth.labels
        )
        print(
            f"adding {name} last: {share:.0%} of it in one new topic, of", [topic.name for topic in growth.new_topics]
        )
    hits = [labels[hit.id] == labels[page.id] for page in pages for hit in whole.search(like=page.id)]
    print(f"--like: {sum(hits) / len(hits):.1%} of the top ten have the page's label")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in "site", "strangers", "articles":
        parser.add_argument(f"--{name}", type=Path, required=True)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    draw = random.Random(arguments.seed)
    labels = read_labels(arguments.articles)
    pages = list(antmap.read(next(arguments.articles.glob("pages*"))))
    plant_in_site(arguments.site, arguments.strangers, draw)
    misfile(pages, labels, draw)
    grow(pages, labels, draw)


if __name__ == "__main__":
    main()
