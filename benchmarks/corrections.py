"""How well categories sort labelled piles, and how much an atlas learns from moves.

    python benchmarks/corrections.py categories PILE... [--embed] [--examples 3] [--nameless] [--leave-out] [--seeds 3]
    python benchmarks/corrections.py moves PILE... [--embed] [--seeds 3]

A labelled pile is a folder with labels.csv (id,label) and one of pages/, pages.jsonl or pages.warc. The labels stand in
for the user: they give the names, the examples and the moves, and the other pages are scored.
"""

import argparse
import random
import re
import warnings
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

import antmap
from sample import read_labels

MOVES = 30  # wrong pages that the user corrects
TAUGHT = 5  # pages of one class that the user moves away from its topic


def classes_of(atlas: antmap.Atlas, labels: dict[str, str]) -> dict[str, list[str]]:
    classes = defaultdict(list)
    for page in atlas.pages:
        if page.id in labels:
            classes[labels[page.id]].append(page.id)
    return dict(sorted(classes.items()))


def try_categories(
    atlas: antmap.Atlas, labels: dict[str, str], seed: int, arguments: argparse.Namespace
) -> list[float]:
    """The accuracy on the pages that are no examples; with a class left out, the share of it in further topics."""
    classes = classes_of(atlas, labels)
    left_out = classes.pop(list(classes)[seed % len(classes)]) if arguments.leave_out else []
    draw = random.Random(seed)
    categories = [
        antmap.Category(
            f"Qx{number}" if arguments.nameless else re.sub("[._]", " ", label),
            examples=draw.sample(ids, min(arguments.examples, len(ids))),
        )
        for number, (label, ids) in enumerate(classes.items())
    ]
    atlas.regroup(categories=categories)
    topics = {page.id: page.topic for page in atlas.pages if not page.is_pinned}
    atlas.undo()
    if left_out:
        return [np.mean([topics[id] >= len(classes) for id in left_out])]
    return [
        np.mean([topics[id] == number for number, ids in enumerate(classes.values()) for id in ids if id in topics])
    ]


def try_moves(pages: list[antmap.Page], labels: dict[str, str], seed: int, embed: bool) -> list[float]:
    """On a fifth of the pages, which the atlas lacks: the accuracy before and after some moves. Then, after a few pages
    of one class are moved to another's topic, the share of that class which follows, and of all other pages."""
    draw = random.Random(seed)
    pages = draw.sample(pages, len(pages))
    held_out = pages[: len(pages) // 5]
    atlas = antmap.cluster(pages[len(held_out) :], topics=len(set(labels.values())), embed=embed)
    classes = classes_of(atlas, labels)
    topics = {page.id: page.topic for page in atlas.pages}
    homes = {label: Counter(map(topics.get, ids)).most_common(1)[0][0] for label, ids in classes.items()}

    def predicted() -> np.ndarray:
        return np.array([one.topic for one in atlas.predict(held_out)])

    truth = np.array([homes.get(labels[page.id], -1) for page in held_out])
    before = predicted()
    label = draw.choice([label for label, ids in classes.items() if len(ids) >= TAUGHT])
    target = draw.choice([topic.topic for topic in atlas.topics if topic.topic != homes[label]])
    atlas.move(draw.sample(classes[label], TAUGHT), to=target)
    follows = (predicted() == target) & (before != target)
    is_of_class = np.array([labels[page.id] == label for page in held_out])
    atlas.undo()

    wrong = [id for id, topic in topics.items() if topic != homes[labels[id]]]
    for id in draw.sample(wrong, min(MOVES, len(wrong))):
        atlas.move(id, to=homes[labels[id]])
    after = predicted()
    return [
        np.mean(before == truth),
        np.mean(after == truth),
        follows[is_of_class].mean(),
        follows[~is_of_class].mean(),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("trial", choices=["categories", "moves"])
    parser.add_argument("piles", nargs="+", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--examples", type=int, default=3)
    for flag in "embed", "nameless", "leave-out":
        parser.add_argument(f"--{flag}", action="store_true")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")

    means = []
    for pile in arguments.piles:
        labels = read_labels(pile)
        source = antmap.read(next(pile.glob("pages*")))
        if arguments.trial == "categories":
            atlas = antmap.cluster(source, embed=arguments.embed)
            runs = [try_categories(atlas, labels, seed, arguments) for seed in range(arguments.seeds)]
        else:
            pages = [page for page in source if page.id in labels]
            runs = [try_moves(pages, labels, seed, arguments.embed) for seed in range(arguments.seeds)]
        means.append(np.nanmean(runs, axis=0))
        print(f"{pile.name:20}", means[-1].round(3), "least:", np.nanmin(runs, axis=0).round(3), flush=True)
    print(f"{'mean':20}", np.nanmean(means, axis=0).round(3))


if __name__ == "__main__":
    main()
