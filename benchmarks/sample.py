"""Write a smaller labelled pile: some pages of some classes, or the first words of every page.

    python benchmarks/sample.py PILE OUT [--classes A B ...] [--each N] [--words N]

PILE and OUT are labelled piles: folders with labels.csv (id,label) and one of pages/, pages.jsonl or pages.warc.
"""

import argparse
import csv
import json
import random
from pathlib import Path

import numpy as np

import antmap
from antmap.text.splitting import split_words


def read_labels(pile: Path) -> dict[str, str]:
    with (pile / "labels.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["id"]: row["label"] for row in csv.DictReader(file)}


def first_words(page: antmap.Page, count: int) -> str:
    text = " ".join(page.text[: 40 * count].split())
    words = split_words([([], [text if text.startswith(page.title) else f"{page.title}. {text}"])])
    return words.text(np.arange(min(count, words.block_lengths.sum())))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pile", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--classes", nargs="+")
    parser.add_argument("--each", type=int)
    parser.add_argument("--words", type=int)
    arguments = parser.parse_args()

    labels = read_labels(arguments.pile)
    pages = [page for page in antmap.read(next(arguments.pile.glob("pages*"))) if page.id in labels]
    random.Random(0).shuffle(pages)
    classes = arguments.classes or sorted(set(labels.values()))
    chosen = [page for name in classes for page in [p for p in pages if labels[p.id] == name][: arguments.each]]
    arguments.out.mkdir(parents=True, exist_ok=True)
    with (arguments.out / "pages.jsonl").open("w", encoding="utf-8") as file:
        for page in chosen:
            whole = {"title": page.title, "text": page.text}
            row = {"text": first_words(page, arguments.words)} if arguments.words else whole
            print(json.dumps({"id": page.id, **row}), file=file)
    with (arguments.out / "labels.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "label"), *((page.id, labels[page.id]) for page in chosen)])


if __name__ == "__main__":
    main()
