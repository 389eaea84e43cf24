"""Small piles and files, made from a seed."""

import csv
import gzip
import json
import random
import re
import subprocess
import sys
from contextlib import contextmanager

SUBJECTS = {
    "goats": "goat milk cheese pasture herd hoof barn fence graze udder dairy hay horn meadow breed",
    "stars": "star galaxy telescope orbit planet comet nebula eclipse gravity cosmos lunar solar meteor quasar crater",
    "bread": "bread flour yeast oven dough crust knead loaf rye starter bake gluten crumb proof wheat",
    "ships": "ship harbour sail anchor cargo mast deck keel captain voyage tide hull rudder crew port",
    "music": "violin chord melody rhythm tempo piano concert choir octave sonata drum flute opera bass tune",
}
FILLER = "the and with from people year good new time work place thing large early often"
PROSE = "Goats give milk and sheep give wool on the farm, where the café sells cheese to walkers all summer long. " * 3


def sentence(subject, draw, words=40):
    return " ".join(draw.choice((SUBJECTS[subject] if draw.random() < 0.6 else FILLER).split()) for _ in range(words))


def subject_rows(each, subjects=("goats", "stars", "bread"), seed=0):
    draw = random.Random(seed)
    return [{"id": f"{name}/{i}", "text": sentence(name, draw)} for i in range(each) for name in subjects]


def groups(pages):
    """The subjects in each topic, for pages whose ids start with their subject."""
    found = {}
    for page in pages:
        found.setdefault(page.topic, set()).add(page.id.split("/")[0])
    return sorted(sorted(subjects) for subjects in found.values())


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
    return path


def write_files(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def html(title="Goats", body=f"<p>{PROSE}</p>", head=""):
    return f"<!doctype html><html><head><title>{title}</title>{head}</head><body>{body}</body></html>"


def response(body=None, status="200 OK", headers=("Content-Type: text/html",)):
    body = html() if body is None else body
    head = "\r\n".join([f"HTTP/1.1 {status}", *headers, "", ""]).encode()
    return head + (body.encode() if isinstance(body, str) else body)


def record(url, block=None, kind="response", date="2024-01-01T00:00:00Z", content_type="application/http", digest=""):
    block = response() if block is None else block
    lines = ["WARC/1.1", f"WARC-Type: {kind}", f"WARC-Target-URI: {url}", f"WARC-Date: {date}"]
    lines += [f"WARC-Payload-Digest: sha1:{digest}"] * bool(digest)
    lines += [f"Content-Type: {content_type}", f"Content-Length: {len(block)}", "", ""]
    return "\r\n".join(lines).encode() + block + b"\r\n\r\n"


def gzipped(records):
    return b"".join(gzip.compress(one, mtime=0) for one in records)


def pdf(text):
    """The least PDF that draws a line of text. Readers rebuild the index that it lacks."""
    stream = f"BT /F1 12 Tf 20 50 Td ({text}) Tj ET"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 400 100]/Contents 4 0 R/Resources<</Font<</F1 5 0 R>>>>>>",
        f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    body = "".join(f"{number} 0 obj\n{content}\nendobj\n" for number, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF\n".encode()


def made_up_word(number):
    return "".join("bdfgklmnpr"[int(digit)] + "aiou"[place % 4] for place, digit in enumerate(str(number)))


def made_up_subjects(subjects, each, own_share=0.3, seed=0):
    """Pages of 120 made-up words: common ones, and a share from their subject's own and from one of its themes."""
    draw = random.Random(seed)

    def text(subject):
        theme = draw.randrange(3)
        own = (
            10_000
            + 100 * subject
            + (draw.randrange(40) if draw.random() < 0.7 else 40 + 20 * theme + draw.randrange(20))
            for _ in range(120)
        )
        return " ".join(
            made_up_word(number if draw.random() < own_share else 10 + int(3000 * draw.random() ** 2)) for number in own
        )

    return [{"id": f"s{subject}/{i}", "text": text(subject)} for i in range(each) for subject in range(subjects)]


HOSTILE = [
    "</script><img src=x onerror=alert(1)><!--",
    '=HYPERLINK("http://evil.example","goat")',
    "[bold]goat[/bold] {=1+1}",
    "\x1b]0;goat\x07\x1b[2J",
    "<r>goat & milk</r>",
]


@contextmanager
def running_server(*arguments):
    """`antmap serve` on a free port of loopback; gives its URL."""
    command = [sys.executable, "-m", "antmap", "serve", *arguments, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://[^;]+", server.stderr.readline())[0]
        finally:
            server.kill()
