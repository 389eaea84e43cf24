"""The map in Chromium without a GPU, and the server under load.

python benchmarks/interactive.py map OUT...
python benchmarks/interactive.py server RESULTS.jsonl
"""

import json
import shutil
import statistics
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from samples import running_server

QUIET = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update --disable-sync"
DRAWN = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => done(performance.now()))))"
PAN = """async () => {
  const started = performance.now();
  for (let frame = 0; frame < 60; frame += 1) {
    const key = frame % 6 < 3 ? "ArrowLeft" : "ArrowRight";
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    await new Promise(requestAnimationFrame);
  }
  return 60000 / (performance.now() - started);
}"""
SEARCH = """async (query) => {
  const started = performance.now();
  Object.assign(document.getElementById("search"), { value: query }).oninput();
  await new Promise(requestAnimationFrame);
  return performance.now() - started;
}"""


def time_maps(*folders: str) -> None:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET.split())
        for file in (Path(folder, "map.html").absolute() for folder in folders):
            page = browser.new_page(viewport={"width": 1600, "height": 900})
            page.goto(file.as_uri())
            drawn = page.evaluate(DRAWN)
            rates = []
            for _ in range(4):
                rates.append(page.evaluate(PAN))
                page.keyboard.type("++")
            first, second = (page.evaluate(SEARCH, query) for query in ("people", "good ideas"))
            size = f"{file.stat().st_size / 1e6:.1f} MB"
            print(
                f"{file.parent.name}: {size}, drawn at {drawn:.0f} ms; at four zooms",
                *(f"{r:.0f}" for r in rates),
                f"frames a second; the first search {first:.0f} ms, the next {second:.0f} ms",
            )
            page.close()


def load_server(results: str) -> None:
    import httpx

    body = {"documents": [json.loads(line) for line in Path(results).read_text("utf-8").splitlines()]}
    with running_server() as url, httpx.Client(base_url=url, trust_env=False, timeout=30) as client:

        def post(_: int) -> float:
            return client.post("/cluster", json=body).raise_for_status().elapsed.total_seconds()

        alone = statistics.median(map(post, range(21)))
        with ThreadPoolExecutor(8) as clients:
            loaded = statistics.median(clients.map(post, range(500)))
    print(f"a request alone: {1000 * alone:.0f} ms; 500 from 8 clients: no error, median {1000 * loaded:.0f} ms")


if __name__ == "__main__":
    {"map": time_maps, "server": load_server}[sys.argv[1]](*sys.argv[2:])
