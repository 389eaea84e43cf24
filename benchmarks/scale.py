"""The client's peak memory and the workers' cost of `antmap predict --scheduler -o`, on a Dask cluster of this machine.

    python benchmarks/scale.py [--pages 100000 1000000] [--words 40] [--files 8] [--workers 2] [--without-cluster]
    python benchmarks/scale.py --atlas OUT --source PATH...

The first form fits an atlas on 10,000 synthetic pages and labels piles of each size. The second labels your own.
Each run is a whole command. The cost on the workers leaves out their imports. It needs Linux.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from distributed import Client, LocalCluster

ANTMAP = sys.executable, "-m", "antmap"


def synthetic(folder: Path, pages: int, words: int, files: int, seed: int) -> Path:
    options = f"--pages={pages}", f"--words={words}", f"--seed={seed}"
    subprocess.run([sys.executable, Path(__file__).with_name("synthetic.py"), folder, *options], check=True)
    (folder / "split").mkdir()
    subprocess.run(
        ["split", f"-nl/{files}", "--additional-suffix=.jsonl", folder / "pages.jsonl", folder / "split/x"], check=True
    )
    return folder / "split"


def usage() -> tuple[float, int]:
    """This process's seconds of CPU time, and its peak memory in kilobytes."""
    peak = Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]
    return time.process_time(), int(peak)


def label(atlas: Path, source: Path, output: Path, client: Client | None) -> str:
    where = ["--scheduler", client.scheduler.address] if client else []
    before = client.run(usage) if client else {}
    started = time.perf_counter()
    # A child's peak counts its parent's memory at the fork, so the command reports its own.
    report = "import atexit; atexit.register(lambda: print(open('/proc/self/status').read()))"
    command = sys.executable, "-c", f"{report}; from antmap.cli import main; main()"
    arguments = "predict", atlas, source, "-o", output, "--overwrite", *where
    status = subprocess.run([*command, *arguments], check=True, stdout=subprocess.PIPE, text=True).stdout
    seconds = time.perf_counter() - started
    peak = int(status.partition("VmHWM:")[2].split()[0])
    pages = json.loads((output / "_SUCCESS").read_text())["pages"]
    size = sum(map(os.path.getsize, output.iterdir()))
    line = f"{pages:,} pages in {seconds:.1f} s, {size / pages:.0f} bytes of Parquet a page; client {peak >> 10} MB"
    if client:
        after = client.run(usage)
        cost = sum(after[worker][0] - before[worker][0] for worker in after)
        line += f"; workers {1000 * cost / pages:.2f} ms a page, {max(used[1] for used in after.values()) >> 10} MB"
    return line


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pages", type=int, nargs="+", default=[100_000, 1_000_000])
    for name, default in ("words", 40), ("files", 8), ("workers", 2):
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--without-cluster", action="store_true")
    parser.add_argument("--atlas", type=Path)
    parser.add_argument("--source", type=Path, nargs="+")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        atlas = given.atlas or scratch / "atlas"
        first = given.source[0] if given.source else synthetic(scratch / "sample", 10_000, given.words, given.files, 0)
        if not given.atlas:
            fitting = "cluster", first, "-o", atlas, "--topics=50", "--no-embed"
            subprocess.run([*ANTMAP, *fitting], check=True, capture_output=True)
        sources = given.source or (
            synthetic(scratch / str(pages), pages, given.words, given.files, 1) for pages in given.pages
        )
        if given.without_cluster:
            for source in sources:
                print(label(atlas, source, scratch / "labels", None))
            return
        local = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
        with LocalCluster(n_workers=given.workers, **local) as cluster, Client(cluster) as client:
            client.run(warm_up)
            for source in sources:
                print(label(atlas, source, scratch / "labels", client))


def warm_up() -> None:
    import pyarrow.parquet  # noqa: F401

    import antmap.pipeline.bulk  # noqa: F401
    from antmap.common.kernel import load_kernels
    from antmap.common.progress import silent

    load_kernels(silent)


if __name__ == "__main__":
    main()
