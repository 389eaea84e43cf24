"""The peers' side of speed.py. It runs in their environment, and prints its timings as JSON."""

import json
import os
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from recipe import main_text, read_texts


def trafilatura(folder: str) -> float:
    files = sorted(Path(folder).rglob("*.html"))
    with ProcessPoolExecutor() as pool:
        list(pool.map(main_text, files[: 4 * (os.cpu_count() or 1)]))  # start-up is left aside
        started = time.perf_counter()
        list(pool.map(main_text, files, chunksize=4))
        return time.perf_counter() - started


def umap(vectors_file: str, out: str) -> float:
    import numpy as np
    from umap import UMAP

    vectors = np.load(vectors_file)
    UMAP(metric="cosine").fit(vectors[:5000])  # compiles
    started = time.perf_counter()
    np.save(out, UMAP(metric="cosine").fit_transform(vectors))
    return time.perf_counter() - started


def bertopic(source: str) -> float:
    from bertopic import BERTopic

    started = time.perf_counter()
    BERTopic().fit_transform(read_texts(Path(source)))
    return time.perf_counter() - started


if __name__ == "__main__":
    peer = {"trafilatura": trafilatura, "umap": umap, "bertopic": bertopic}[sys.argv[1]]
    print(json.dumps({"seconds": peer(*sys.argv[2:])}))
