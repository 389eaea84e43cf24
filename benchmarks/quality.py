"""Topic quality on labelled piles, and what each stage adds.

    python benchmarks/quality.py PILE... [--auto] [--embed | --embed-all | --no-embed] [--seeds 3] [--ablate]

A labelled pile is a folder with labels.csv (id,label), one of pages/, pages.jsonl or pages.warc, and for search
results query.txt. docs/quality.md defines the measures.
"""

import argparse
from contextlib import nullcontext
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from unittest.mock import patch

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr

import antmap
from antmap.common.arrays import crosstab, members
from antmap.common.progress import silent
from antmap.common.settings import Settings
from antmap.evaluation.scores import score
from antmap.model.fitting import fit_vectoriser, shaping_pages
from antmap.parallel import threads
from antmap.partition.agreement import adjusted_rand
from antmap.partition.vote import cut_scents
from antmap.pipeline import colony
from antmap.pipeline.start import start_state
from antmap.pipeline.subjects import find_subjects, space_of
from antmap.reading.gather import gather
from antmap.vectors.weights import full_rows
from sample import read_labels

# What stands in for each stage when it is left out.
STAGES = {
    "nothing": None,
    "templates": ("reading.cleaning.find_template_blocks", lambda words, *_: np.zeros(len(words.in_title), bool)),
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
    "links": None,
    "the site's groups": ("pipeline.subjects._has_own_groups", lambda *_: False),
    "series": ("pipeline.subjects.find_series", lambda *_: []),
    "translations": ("pipeline.start.with_translations", lambda pages, index, _: (pages, index)),
    "languages apart": ("pipeline.subjects.main_languages", lambda _: []),
}
MEASURES = "f nmi topics purity regions geo doubt agree".split()


def geography(atlas: antmap.Atlas) -> float:
    """By plain TF-IDF. Fewer than eight topics have too few pairs to rank."""
    pages = atlas.state.pages
    if len(atlas.topics) < 8:
        return np.nan
    rows = full_rows(atlas.state.index.counts)
    groups = members(pages.topic)
    unlikeness = pdist([rows[group].mean(axis=0) for group in groups], "cosine")
    return spearmanr(unlikeness, pdist([pages.cells[group].mean(axis=0) for group in groups]))[0]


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
        "geo": geography(atlas),
        "doubt": sure.sum() / max(unsure.sum(), 1),
    }


def settings_for(pile: Path, arguments: argparse.Namespace) -> Settings:
    query = pile / "query.txt"
    return Settings(
        topics=None if arguments.auto else len(set(read_labels(pile).values())),
        query=query.read_text("utf-8") if query.exists() else None,
        embed=arguments.embed,
        keep_text=False,
    )


def agreement(runs: list[np.ndarray]) -> float:
    return np.mean([adjusted_rand(*pair) for pair in combinations(runs, 2)] or [np.nan])


def run(pile: Path, read, arguments: argparse.Namespace) -> dict[str, float]:
    labels = read_labels(pile)
    state, terms = start_state(read, settings_for(pile, arguments), silent)
    seeded = (state.replace(settings=replace(state.settings, seed=seed)) for seed in range(arguments.seeds))
    results = [antmap.Atlas(colony.group(one, terms.take, silent)) for one in seeded]
    measured = [measure(result, labels) for result in results]
    means = {name: np.mean([one[name] for one in measured]) for name in measured[0]}
    return means | {"agree": agreement([result.state.pages.topic for result in results])}


def run_without(stage: str, pile: Path, read, arguments: argparse.Namespace) -> tuple[float, float]:
    """F and agreement, over the pages that shape topics and their followers. No map is laid out."""
    stand_in = STAGES[stage]
    with patch(f"antmap.{stand_in[0]}", stand_in[1]) if stand_in else nullcontext():
        state, _ = start_state(read, replace(settings_for(pile, arguments), links=stage != "links"), silent)
        fitted = shaping_pages(state.pages, state.index, 1)
        vectoriser, vectors = fit_vectoriser(state.pages, state.index, fitted, state.settings, state.rules)
        space = space_of(state, fitted, *vectoriser.joined(vectoriser.with_anchors, vectors, slice(None)))
        seeded = (state.replace(settings=replace(state.settings, seed=seed)) for seed in range(arguments.seeds))
        rows = np.arange(len(space.scents))
        runs = [find_subjects(one, vectoriser, space, silent, rows, one.settings.topics).topics for one in seeded]
    labels = read_labels(pile)
    scored = np.flatnonzero(np.isin(state.index.originals, fitted) & [id in labels for id in state.pages.id])
    _, truth = np.unique([labels[id] for id in state.pages.id[scored]], return_inverse=True)
    rows = fitted.searchsorted(state.index.originals[scored])
    return np.mean([score(truth, np.unique(run[rows], return_inverse=True)[1]).f for run in runs]), agreement(runs)


def show(name: str, rows: list[dict[str, float]]) -> None:
    print(f"{name:26}", *(f"{np.nanmean([row[key] for row in rows]):7.3f}" for key in MEASURES), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("piles", nargs="+", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    for flag in "auto", "ablate":
        parser.add_argument(f"--{flag}", action="store_true")
    parser.add_argument("--embed", action=argparse.BooleanOptionalAction)
    parser.add_argument("--embed-all", dest="embed", action="store_const", const="all")
    arguments = parser.parse_args()

    reads = {
        pile: gather(antmap.read(next(pile.glob("pages*"))), None, silent, lambda: None) for pile in arguments.piles
    }
    with threads(None):
        for stage in STAGES if arguments.ablate else ():
            f, agree = np.array([run_without(stage, pile, read, arguments) for pile, read in reads.items()]).T
            print(
                f"without {stage:18} F {f.mean():.3f}, agreement {agree.mean():.2f}; F by pile: {f.round(3)}",
                flush=True,
            )
        if arguments.ablate:
            return
        print(" " * 26, *(f"{name:>7}" for name in MEASURES))
        rows = []
        for pile, read in reads.items():
            rows.append(run(pile, read, arguments))
            show(pile.name, rows[-1:])
        show("mean", rows)


if __name__ == "__main__":
    main()
