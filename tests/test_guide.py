"""The guide's commands and examples, run as they are written."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from antmap.cli import antmap
from samples import gzipped, html, record, response, subject_rows, write_files, write_jsonl

ROOT = Path(__file__).parents[1]
PAGES = sorted([ROOT / "README.md", *(ROOT / "docs").rglob("*.md")])


@pytest.mark.parametrize("guide", sorted((ROOT / "docs/guide").glob("*.md")), ids=lambda path: path.stem)
def test_guide(guide, cli, site, tmp_path):
    rows = subject_rows(12)
    site.routes = {f"/{row['id']}": html("", row["text"]) for row in rows}
    site.routes["/"] = html("Home", "".join(f'<a href="{path}">page</a> ' for path in site.routes))
    files = {f"site/{row['id']}.txt": row["text"] for row in rows}
    files["export.csv"] = "Text,Visits\n" + "".join(f"{row['text']},{n}\n" for n, row in enumerate(rows))
    files["categories.csv"] = "name,examples\nDairy,goats/1.txt\nAstronomy,stars/1.txt; stars/2.txt\nCareers,\n"
    captures = [
        record(f"https://farm.example/{row['id']}", response(html("", row["text"]))) for row in subject_rows(12, seed=1)
    ]
    write_files(tmp_path, files | {"crawl.warc.gz": gzipped(captures)})
    write_jsonl(tmp_path / "results.jsonl", rows)
    blocks, names = re.findall(r"```(sh|python)\n(.*?)```", guide.read_text("utf-8"), re.DOTALL), {}
    assert blocks
    for language, code in blocks:
        if language == "python":
            exec(code, names)
            continue
        for line in code.replace("https://example.org", site.url).splitlines():
            status, output, errors = cli(*shlex.split(line.partition(">")[0])[1:])
            assert status == 0 and output, f"{line}: {errors}"


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.stem)
def test_links_and_options_in_the_docs_exist(page):
    text = page.read_text("utf-8")
    for target in re.findall(r"\]\((?!http|#)([^)#]+)", text):
        assert (page.parent / target).exists()
    known = {
        name for command in antmap.commands.values() for p in command.params for name in (*p.opts, *p.secondary_opts)
    }
    assert set(re.findall(r"`(--[a-z][a-z0-9-]+)", text)) <= known | {"--help"}


@pytest.mark.parametrize(("typed", "expected"), [("antmap reg", "regroup"), ("antmap cluster --meth", "--method")])
def test_shell_completion(typed, expected):
    words = {"_ANTMAP_COMPLETE": "bash_complete", "COMP_WORDS": typed, "COMP_CWORD": str(typed.count(" "))}
    done = subprocess.run([sys.executable, "-m", "antmap"], env=os.environ | words, capture_output=True, text=True)
    assert done.stdout.strip() == f"plain,{expected}"
