"""Whole-process times beside those of peers, as ratios within one run.

    python benchmarks/speed.py --html PILE... --texts PILE [--peers PYTHON] [--bertopic PILE] [--only PART...]

PILEs are labelled piles: --html those that are folders of pages, --texts a large one in JSON Lines. Peers run in an
environment of their own, which is made in benchmarks/.peers unless --peers names its Python.
"""

import argparse
import compileall
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

import antmap
from containers import write_containers
from sample import read_labels

HERE = Path(__file__).parent
ANTMAP = Path(sys.executable).with_name("antmap")
PARTS = "recipe reading sources start embed colony bertopic".split()


def seconds(work: Callable[[], object], runs: int = 3) -> float:
    """The median of some runs."""
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def call(*command: object, **environment: str) -> str:
    words = list(map(str, command))
    return subprocess.run(words, check=True, capture_output=True, text=True, env=os.environ | environment).stdout


def timed(*command: object, runs: int = 3, **environment: str) -> float:
    return seconds(lambda: call(*command, **environment), runs)


def pages_of(pile: Path) -> Path:
    return next(pile.glob("pages*"))


def topics_of(pile: Path) -> int:
    return len(set(read_labels(pile).values()))


def peers_python(given: Path | None) -> Path:
    python = given or HERE / ".peers/bin/python"
    if not python.exists():
        call(sys.executable, "-m", "venv", HERE / ".peers")
        call(python, "-m", "pip", "install", "-r", HERE / "peers.txt")
    return python


class Bench:
    def __init__(self, arguments: argparse.Namespace, scratch: Path) -> None:
        compileall.compile_dir(Path(antmap.__file__).parent, quiet=1)  # as pip does, and has done for the peers
        self.given = arguments
        self.scratch = scratch
        self.peers = peers_python(arguments.peers)
        self.cluster(arguments.texts, runs=1)  # compiles the kernels, and leaves an atlas to work on

    def cluster(self, pile: Path, *options: object, runs: int = 3, **environment: str) -> float:
        out = self.scratch / pile.name
        return timed(ANTMAP, "cluster", pages_of(pile), "-o", out, "--overwrite", *options, runs=runs, **environment)

    def peer(self, name: str, *arguments: object) -> dict[str, float]:
        return json.loads(call(self.peers, HERE / "peers.py", name, *arguments).splitlines()[-1])

    def recipe(self) -> None:
        for pile in *self.given.html, self.given.texts:
            peer = timed(self.peers, HERE / "recipe.py", pages_of(pile), topics_of(pile))
            chosen = self.cluster(pile)
            own = self.cluster(pile, "--topics", topics_of(pile))
            print(f"{pile.name}: {own:.2f} s, recipe {peer:.2f} s, {peer / own:.2f}x; auto {chosen / own:.2f}x")

    def reading(self) -> None:
        folder = pages_of(self.given.html[0])
        own = seconds(lambda: list(antmap.read(folder)))
        peer = self.peer("trafilatura", folder)["seconds"]
        first = min(folder.rglob("*.html"), key=lambda file: file.stat().st_size)
        own -= seconds(lambda: list(antmap.read(first)))  # the start of the workers
        print(f"reading {self.given.html[0].name}: {own:.2f} s, trafilatura {peer:.2f} s, {peer / own:.1f}x")

    def sources(self) -> None:
        options = "-o", self.scratch / "any", "--overwrite", "--topics", topics_of(self.given.texts)
        for source in write_containers(pages_of(self.given.texts), self.scratch / "containers"):
            print(f"cluster {source.name}: {timed(ANTMAP, 'cluster', source, *options, runs=1):.2f} s")

    def start(self) -> None:
        numpy = timed(sys.executable, "-c", "import numpy", runs=9)
        for command in ["--help"], ["show", self.scratch / self.given.texts.name]:
            print(
                f"antmap {command[0]}: {timed(ANTMAP, *command, runs=9) / numpy:.2f}x importing numpy ({numpy:.3f} s)"
            )
        first = self.cluster(self.given.html[0], runs=1, NUMBA_CACHE_DIR=str(self.scratch / "cold"))
        print(f"the first run: {first - self.cluster(self.given.html[0]):.1f} s more")

    def embed(self) -> None:
        pile = self.given.texts
        plain, embedded = (
            self.cluster(pile, "--topics", topics_of(pile), option) for option in ("--no-embed", "--embed")
        )
        print(f"--embed on {pile.name}: {embedded:.1f} s, {embedded / plain:.1f}x the time without")

    def colony(self) -> None:
        from scipy.spatial import KDTree

        from antmap.common.arrays import unit_rows
        from antmap.estimators import AntColony

        state = antmap.load(self.scratch / self.given.texts.name).state
        labels = read_labels(self.given.texts)
        vectors = unit_rows(state.index.vectors)
        truth = np.array([labels[id] for id in state.pages.id])
        np.save(self.scratch / "vectors.npy", vectors)
        peer = self.peer("umap", self.scratch / "vectors.npy", self.scratch / "umap.npy")["seconds"]
        colony = AntColony(metric="cosine")
        own = seconds(lambda: colony.fit(vectors))
        maps = colony.cells_, np.load(self.scratch / "umap.npy")
        purity = [(truth[KDTree(points).query(points, 6)[1][:, 1:]] == truth[:, None]).mean() for points in maps]
        print(
            f"colony: {own:.2f} s, UMAP {peer:.2f} s, {peer / own:.1f}x; purity {purity[0]:.3f} against {purity[1]:.3f}"
        )

    def bertopic(self) -> None:
        if pile := self.given.bertopic:
            peer = timed(self.peers, HERE / "peers.py", "bertopic", pages_of(pile), runs=1)
            own = self.cluster(pile)
            embedded = self.cluster(pile, "--embed", runs=1)
            print(
                f"BERTopic {peer:.0f} s; {own:.2f} s, {peer / own:.0f}x; embed {embedded:.1f} s, {peer / embedded:.1f}x"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--html", nargs="+", type=Path, required=True)
    parser.add_argument("--texts", type=Path, required=True)
    parser.add_argument("--peers", type=Path)
    parser.add_argument("--bertopic", type=Path, help="a pile of texts on which to time BERTopic, which takes minutes")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments, Path(scratch))
        for part in arguments.only:
            getattr(bench, part)()


if __name__ == "__main__":
    main()
