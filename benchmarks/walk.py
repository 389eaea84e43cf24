"""Ant steps a second on one core: the compiled walk beside the tests' plain Python reading of it.

python benchmarks/walk.py SOURCE
"""

import sys
import time
from pathlib import Path

import numpy as np

import antmap
from antmap.ants import walk
from antmap.common.progress import silent
from antmap.common.settings import DISTANCES, Settings
from antmap.pipeline.intake import read_pile
from antmap.pipeline.paper import Vectors
from antmap.reading.corpus import finish

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from plain_walk import plain_walk


def main() -> None:
    read = read_pile(antmap.read(sys.argv[1]), Settings(paper=antmap.PaperSettings()), None, silent)
    counts = finish(read, Settings(paper=antmap.PaperSettings())).index.counts
    for distance in DISTANCES:
        paper = antmap.PaperSettings(distance=distance)
        random = np.random.default_rng(0)
        distances = Vectors(counts, paper).distances(paper)
        alpha = walk.absolute_alpha(distances, paper)
        rates = []
        for run, times in (walk.advance, 1_000_000), (plain_walk, 10_000):
            state = walk.start_walk(len(distances), paper, random)
            started = time.perf_counter()
            run(state, distances, alpha, paper, random, times)
            rates.append(times * paper.ants / (time.perf_counter() - started))
        print(f"{distance}: {rates[0] / 1e6:.1f} million steps a second, {rates[0] / rates[1]:.0f} times plain Python")


if __name__ == "__main__":
    main()
