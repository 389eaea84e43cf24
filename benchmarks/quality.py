"""Topic quality on labelled piles, and what each stage adds.

    python benchmarks/quality.py PILE... [--auto] [--embed] [--seeds 3] [--ablate]

A labelled pile is a folder with labels.csv (id,label), one of pages/, pages.jsonl or pages.warc, and for search
results query.txt. docs/quality.md defines the measures.
"""

import argparse
from contextlib import nullcontext
from itertools import combinations
from pathlib import Path
from unittest.mock import patch

import numpy as np
from scipy.spatial import KDTree

import antmap
from antmap.common.arrays import crosstab
from antmap.common.progress import silent
from antmap.common.settings import Settings
from antmap.evaluation.scores import score
from antmap.parallel import threads
from antmap.partition.agreement import adjusted_rand
from antmap.partition.vote import cut_scents
from antmap.pipeline import colony
from antmap.pipeline.start import start_state
from antmap.reading.gather import gather
from sample import read_labels

# What stands in for each stage when it is left out.
STAGES = {
    "templates": ("reading.corpus.find_template_blocks", lambda words, *_: np.zeros(len(words.in_title), bool)),
    "opening words": ("text.terms._OPENING_WORDS", 0),
    "parts of words": ("model.features._WORD_PARTS", 1e-12),
    "smoothing": ("vectors.scents.sparse_times", lambda _, vectors: vectors),
    "ants in the vote": (
        "partition.vote.cut_grids",
        lambda scents, grids, k, seed: cut_scents(scents, k, len(grids), seed + 99),
    ),
    "plain cuts": ("partition.vote.PLAIN_CUTS", 0),
    "the vote": ("partition.vote.consensus", lambda cuts, _: cuts[0]),
    "refinement": ("partition.refine._sweep", lambda *_: 0),
    "tidying the map": ("ants.regions._TIDYING_VISITS", 0),
    "links": None,
}
MEASURES = "f nmi topics purity regions doubt agree".split()


def measure(atlas: antmap.Atlas, labels: dict[str, str]) -> dict[str, float]:
    pages = [page for page in atlas.pages if page.id in labels]
    _, truth = np.unique([labels[page.id] for page in pages], return_inverse=True)
    topics = np.array([page.topic for page in pages])
    cells = [(page.x, page.y) for page in pages]
    nearest = KDTree(cells).query(cells, 6)[1][:, 1:]
    is_wrong = truth != crosstab(truth, topics).argmax(axis=0)[topics]
    unsure, sure = np.array_split(is_wrong[np.argsort([page.confidence for page in pages], kind="stable")], 2)
    scores = score(truth, topics)
    return {
        **{"f": scores.f, "nmi": scores.nmi, "topics": len(atlas.topics)},
        "purity": (truth[nearest] == truth[:, None]).mean(),
        "regions": (topics[nearest] == topics[:, None]).mean(),
        "doubt": sure.sum() / max(unsure.sum(), 1),
    }


def run(pile: Path, read, arguments: argparse.Namespace, without: str = "") -> dict[str, float]:
    labels = read_labels(pile)
    query = pile / "query.txt"
    choices = {
        "topics": None if arguments.auto else len(set(labels.values())),
        "query": query.read_text("utf-8") if query.exists() else None,
        "embed": arguments.embed,
        "keep_text": False,
        "links": without != "links",
    }
    stand_in = STAGES.get(without)
    with patch(f"antmap.{stand_in[0]}", stand_in[1]) if stand_in else nullcontext(), threads(None):
        state, terms = start_state(read, Settings(**choices), silent)
        seeded = (state.replace(settings=Settings(seed=seed, **choices)) for seed in range(arguments.seeds))
        results = [antmap.Atlas(colony.group(one, terms.take, silent)) for one in seeded]
    topics = [np.array([page.topic for page in result.pages]) for result in results]
    measured = [measure(result, labels) for result in results]
    agree = [adjusted_rand(*pair) for pair in combinations(topics, 2)] or [np.nan]
    return {name: np.mean([one[name] for one in measured]) for name in measured[0]} | {"agree": np.mean(agree)}


def show(name: str, rows: list[dict[str, float]], more: str = "") -> None:
    print(f"{name:26}", *(f"{np.mean([row[key] for row in rows]):7.3f}" for key in MEASURES), more, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("piles", nargs="+", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    for flag in "auto", "embed", "ablate":
        parser.add_argument(f"--{flag}", action="store_true")
    arguments = parser.parse_args()

    reads = {
        pile: gather(antmap.read(next(pile.glob("pages*"))), None, silent, lambda: None) for pile in arguments.piles
    }
    print(" " * 26, *(f"{name:>7}" for name in MEASURES))
    rows = []
    for pile, read in reads.items():
        rows.append(run(pile, read, arguments))
        show(pile.name, rows[-1:])
    show("mean", rows)
    for stage in STAGES if arguments.ablate else ():
        rows = [run(pile, read, arguments, stage) for pile, read in reads.items()]
        show(f"without {stage}", rows, "  F by pile: " + " ".join(f"{row['f']:.3f}" for row in rows))


if __name__ == "__main__":
    main()
