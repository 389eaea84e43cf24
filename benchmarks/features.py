"""Time every feature through each interface: as a command, on a loaded atlas in Python, and over HTTP.

    python benchmarks/features.py SOURCE...

Each SOURCE is clustered by itself. A command's time is that of its whole process, and each edit is taken back.
Python's times are for a first call on a newly loaded atlas, and for a second. They leave out saving.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import httpx

import antmap

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from samples import running_server

EDITS = ("add", "apply", "merge", "move", "regroup", "remove", "rename", "split")
NEW_PAGES = 100


def seconds(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def command(*words: object) -> None:
    subprocess.run([sys.executable, "-m", "antmap", *map(str, words)], check=True, capture_output=True)


def features(out: Path, scratch: Path) -> dict[str, tuple[list, Callable, str]]:
    """For each its command without the folder, its call, and its route."""
    atlas = antmap.load(out)
    longest = sorted(atlas.pages, key=lambda page: (page.topic == 0, -page.word_count))
    id = longest[len(longest) // 20].id
    words = " ".join(atlas.topics[1].keywords[:2])
    texts = [" ".join(reversed(atlas.text(page.id).split()[:500])) for page in longest[:NEW_PAGES]]
    new = scratch / "new.jsonl"
    new.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    sheet = scratch / "topics.csv"
    sheet.write_text("topic,name\n0,Another name\n")
    found = {
        "show --page": (["show", "--page", id], lambda atlas: atlas.text(id), f"/text?{httpx.QueryParams(id=id)}"),
        "search": (["search", words], lambda atlas: atlas.search(words), f"/search?{httpx.QueryParams(q=words)}"),
        "search --like": (
            ["search", "--like", id],
            lambda atlas: atlas.search(like=id),
            f"/search?{httpx.QueryParams(like=id)}",
        ),
        "predict": (["predict", new], lambda atlas: atlas.predict(texts), ""),
        "tabulate": (["tabulate", "--by", "folder"], lambda atlas: atlas.tabulate("folder"), ""),
        "history": (["history"], lambda atlas: atlas.history(), ""),
        "add": (["add", new], lambda atlas: atlas.add(texts), ""),
        "rename": (["rename", 0, "Another name"], lambda atlas: atlas.rename(0, "Another name"), ""),
        "apply": (["apply", sheet], lambda atlas: atlas.apply(sheet), ""),
        "move": (["move", id, "--to", 0], lambda atlas: atlas.move(id, 0), ""),
        "merge": (["merge", 0, 1], lambda atlas: atlas.merge(0, 1), ""),
        "split": (["split", 0], lambda atlas: atlas.split(0), ""),
        "remove": (["remove", id], lambda atlas: atlas.remove(id), ""),
        "regroup": (["regroup", "--topics", 12], lambda atlas: atlas.regroup(12), ""),
    }
    for kind in "xlsx", "jsonl", "parquet", "svg":
        file = scratch / f"export.{kind}"
        call = lambda atlas, file=file: atlas.export(file, overwrite=True)  # noqa: E731
        found[f"export .{kind}"] = ["export", file, "--overwrite"], call, ""
    return found


def measure(source: str, scratch: Path) -> None:
    out = scratch / "out"
    whole = seconds(command, "cluster", source, "-o", out)
    print(f"{source}: cluster {whole:.1f} s")
    print(f"{'':16}{'Command':>9}{'Of cluster':>12}{'Its undo':>10}{'Python':>9}{'Again':>9}")
    found = features(out, scratch)
    for name, ((verb, *rest), call, _) in found.items():
        own = seconds(command, verb, out, *rest)
        undo = f"{seconds(command, 'undo', out):.2f}" if verb in EDITS else ""
        atlas = antmap.load(out)
        first = seconds(call, atlas)
        if verb in EDITS:
            atlas.undo()
        print(f"{name:16}{own:9.2f}{own / whole:12.2f}{undo:>10}{first:9.3f}{seconds(call, atlas):9.3f}", flush=True)
        del atlas  # an open atlas would make the next command copy the file
    with running_server(out) as address, httpx.Client(base_url=address, trust_env=False, timeout=None) as client:
        for route in "/", "/topics", "/pages?topic=0", *filter(None, (route for _, _, route in found.values())):
            times = [seconds(lambda route=route: client.get(route).raise_for_status()) for _ in range(3)]
            print(f"GET {route[:30]:34}first {times[0]:.3f}, then {times[-1]:.3f}")


if __name__ == "__main__":
    for source in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as scratch:
            measure(source, Path(scratch))
