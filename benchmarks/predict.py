"""How well and how fast an atlas labels pages.

    python benchmarks/predict.py PILE...

A pile is as for quality.py. For each, this prints:

    held out   cluster four fifths, and predict the rest: the share that is in the topic where most of its class is
    own        the share of a whole atlas's pages that `predict` gives their topic
    by model   the same from the centres alone, without looking a page up among the atlas's
    unlike     held-out pages, of 40, whose result alone or through `add` differs from that in the batch
    one page   the median time of `predict` on a loaded atlas
    a second   held-out pages that one core labels in a second
"""

import argparse
import statistics
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

import antmap
from antmap.common import urls
from sample import read_labels

COMPARED = 40


def result(page):
    return page.topic, page.subtopic, page.confidence, page.flags


def seconds(work) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def own_pages(source: Path, topics: int) -> tuple[float, float]:
    atlas = antmap.cluster(antmap.read(source), topics=topics)
    predicted = [prediction.topic for prediction in atlas.predict(antmap.read(source))]
    state = atlas.state
    by_model = state.model.predict(state.model.transform(state.pages, state.index, np.arange(len(state.pages))))
    labels = np.array(atlas.labels)
    return (labels == predicted)[labels >= 0].mean(), (by_model == state.pages.topic).mean()


def measure(pile: Path, scratch: Path) -> str:
    source = next(pile.glob("pages*"))
    labels = read_labels(pile)
    topics = len(set(labels.values()))
    pages = [page for page in antmap.read(source) if page.id in labels]
    held_out = pages[::5]
    antmap.cluster([page for number, page in enumerate(pages) if number % 5], topics=topics).save(scratch)
    atlas = antmap.load(scratch, jobs=1)
    votes = defaultdict(Counter)
    for page in atlas.pages:
        votes[labels[page.id]][page.topic] += 1
    batch = atlas.predict(held_out)
    right = np.mean([[found.topic] == [t for t, _ in votes[labels[found.id]].most_common(1)] for found in batch])

    # Templates are learned from the batch for a site that the atlas does not know.
    known = {"", *atlas.state.rules.templates.sites}
    compared = [n for n, page in enumerate(held_out) if urls.host(page.url) in known][:COMPARED]
    unlike = 0
    for number in compared:
        grown = antmap.Atlas(atlas.state)
        grown.add([held_out[number]])
        [alone] = atlas.predict([held_out[number]])
        unlike += not result(alone) == result(batch[number]) == result(grown.pages[-1])
    one = statistics.median(seconds(lambda page=page: atlas.predict([page])) for page in held_out[:200])
    rate = len(held_out) / min(seconds(lambda: atlas.predict(held_out)) for _ in range(3))
    own, by_model = own_pages(source, topics)
    return f"{right:8.3f} {own:6.3f} {by_model:8.3f} {unlike:6} {1000 * one:5.1f} ms {rate:8,.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("piles", nargs="+", type=Path)
    print(f"{'':16} held out    own by model unlike one page a second")
    for pile in parser.parse_args().piles:
        with tempfile.TemporaryDirectory() as scratch:
            print(f"{pile.name:16} {measure(pile, Path(scratch))}", flush=True)


if __name__ == "__main__":
    main()
