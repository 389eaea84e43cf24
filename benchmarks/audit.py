"""Whether an audit finds planted competing pages, and the broken links and changes of a site that is crawled twice.

    python benchmarks/audit.py SITE [--seeds N]

SITE is a folder of HTML files. The crawl serves a copy of it on loopback.
"""

import argparse
import html
import random
import re
import shutil
import tempfile
import threading
import time
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import antmap
from antmap.cli import run

PARAGRAPH = re.compile(r"<p\b[^>]*>(.*?)</p>", re.DOTALL)
TAG = re.compile(r"<[^>]*>")
PLANTED = 10


def rival(markup: str, draw: random.Random, *, is_bare: bool) -> str:
    """Half of a page's paragraphs with their words shuffled: alone under a new title, or where they stood."""

    def shuffled(paragraph: re.Match[str]) -> str:
        if paragraph.start() not in kept:
            return ""
        words = html.unescape(TAG.sub("", paragraph[1])).split()
        return f"<p>{html.escape(' '.join(draw.sample(words, len(words))))}</p>"

    paragraphs = list(PARAGRAPH.finditer(markup))
    kept = {paragraph.start() for paragraph in draw.sample(paragraphs, len(paragraphs) // 2)}
    if is_bare:
        return f"<!doctype html><meta charset=utf-8><title>Notes</title>{''.join(map(shuffled, paragraphs))}"
    return PARAGRAPH.sub(shuffled, markup)


def plant_rivals(folder: Path, articles: list[str], draw: random.Random, *, is_bare: bool) -> str:
    planted = {id.replace(".html", "-again.html"): id for id in draw.sample(articles, PLANTED)}
    for name, id in planted.items():
        (folder / name).write_text(rival((folder / id).read_text("utf-8"), draw, is_bare=is_bare), "utf-8")
    atlas = antmap.cluster(antmap.read(folder))
    for name in planted:
        (folder / name).unlink()
    start = time.process_time()
    pairs = [{pair.page, pair.other} for pair in atlas.competing_pages]
    seconds = time.process_time() - start
    pages = {page.id: page for page in atlas.pages}
    missed = [name for name, id in planted.items() if {name, id} not in pairs]
    copies = sum(bool(pages[name].duplicate_of or pages[planted[name]].duplicate_of) for name in missed)
    listings = sum(any(pages[id].kind == "listing" for id in pair) for pair in pairs)
    return (
        f"{PLANTED - len(missed)} of {PLANTED} found and {copies} flagged as copies, of {len(pairs)} pairs; "
        f"{listings} with a listing; {seconds:.2f} s; missed: {missed}"
    )


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self) -> None:
        if self.path.startswith("/moved/"):
            self.send_response(301)
            self.send_header("Location", self.path.removeprefix("/moved"))
            self.end_headers()
            return
        with suppress(ConnectionError):  # the crawler hangs up on what is no page
            super().do_GET()

    def log_message(self, *_: object) -> None:
        pass


def crawl_twice(folder: Path, out: Path, articles: list[str], draw: random.Random) -> None:
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=str(folder)))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    site = f"http://127.0.0.1:{server.server_port}"

    def insert(id: str, markup: str) -> None:
        file = folder / id
        file.write_text(file.read_text("utf-8").replace("</h1>", f"</h1><p>{markup}</p>", 1), "utf-8")

    chosen = draw.sample(articles, 2 * PLANTED)
    links = {(id, f"/{'moved' if n % 2 else 'lost'}/{chosen[0]}", f"link {n}") for n, id in enumerate(chosen[:PLANTED])}
    for id, target, anchor in links:
        insert(id, f'See also what is said behind <a href="{target}">{anchor}</a>.')
    run(["cluster", site, "-o", str(out), "--delay", "0"])
    changes = {(id, "changed") for id in chosen[PLANTED::2]} | {(id, "gone") for id in chosen[PLANTED + 1 :: 2]}
    for id, change in changes:
        if change == "gone":
            (folder / id).unlink()
        else:
            insert(id, f'This part of {id} is now told <a href="/new.html">elsewhere</a>.')
    (folder / "new.html").write_text("<title>News</title><p>Several parts of this manual were rewritten.", "utf-8")
    changes.add(("new.html", "new"))
    run(["add", str(out), site, "--prune"])
    server.shutdown()
    atlas = antmap.load(out)
    found = {
        (link.page.removeprefix(f"{site}/"), link.target.removeprefix(site), link.anchor) for link in atlas.broken_links
    }
    print(f"broken links: {len(found & links)} of {len(links)} planted, of {len(found)}")
    listed = {(change.page.removeprefix(f"{site}/"), change.change) for change in atlas.changes}
    print(f"changes: {len(listed & changes)} of {len(changes)} made; others: {sorted(listed - changes)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("site", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = shutil.copytree(arguments.site, Path(scratch, "site"), ignore_dangling_symlinks=True)
        pages = antmap.cluster(antmap.read(folder)).pages
        articles = [page.id for page in pages if page.kind == "content" and page.word_count >= 300 and page.links_in]
        for seed in range(arguments.seeds):
            for form, is_bare in ("bare", True), ("in its source's markup", False):
                print(f"seed {seed}, {form}: {plant_rivals(folder, articles, random.Random(seed), is_bare=is_bare)}")
        crawl_twice(folder, Path(scratch, "out"), articles, random.Random(0))


if __name__ == "__main__":
    main()
