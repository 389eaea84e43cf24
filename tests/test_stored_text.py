import json
import random

import pytest

import antmap
from samples import html, sentence, subject_rows, write_files
from test_output import snapshot

CODE = "from farm import goats\nclass Herd(goats.Flock):\n    def milk(self):\n        return {\n        }"
MENU = "<p>Welcome to our farm, where you can visit on any day of the week.</p>"


@pytest.fixture
def site(tmp_path):
    """Every page has the menu, and a third of them the code."""
    draw = random.Random(0)
    bodies = {
        f"{row['id']}.html": f"{MENU}<p>{row['text']}</p>{f'<pre>{CODE}</pre>' * ('goats' in row['id'])}"
        f"<p>{sentence('ships', draw, 60)} lighthouse{number}</p>"
        for number, row in enumerate(subject_rows(12))
    }
    return write_files(tmp_path / "site", {name: html("", body) for name, body in bodies.items()})


def test_a_page_keeps_its_paragraphs_and_code_and_loses_its_templates(cli, site, tmp_path):
    cli("cluster", site, "-o", "out")
    text = antmap.load("out").text("goats/0.html")
    assert text.startswith(f"{subject_rows(1)[0]['text']}\n\n{CODE}\n\n") and text.endswith("lighthouse0")
    assert text in cli("show", "out", "--page", "goats/0.html")[1]
    assert json.loads(cli("show", "out", "--page", "goats/0.html", "--json")[1])["text"] == text
    assert not any(b"Welcome to our" in data for data in snapshot(tmp_path / "out").values())
    assert text[-200:].encode() not in b"".join(snapshot(tmp_path / "out").values())


def test_plain_text_is_kept_as_it_is():
    text = "Goats\n\n  - give milk\n\t- and wool\n\n\nThe end"
    assert antmap.cluster([text.replace("\n", "\r\n") + "\x07"]).text("1") == text


def test_without_text_there_is_only_the_excerpt(cli, site):
    cli("cluster", site, "-o", "out", "--no-text")
    write_files(site, {"new.txt": "goat milk"})
    assert cli("add", "out", site)[0] == cli("regroup", "out")[0] == 0
    output = cli("show", "out", "--page", "goats/0.html")[1]
    assert "lighthouse0" not in output.split("Similar")[1] and "without --no-text" in output
    with pytest.raises(antmap.UsageError, match="without --no-text"):
        antmap.load("out").text("new.txt")


def test_texts_follow_their_pages_through_edits(tmp_path):
    pages = {row["id"]: row["text"] for row in subject_rows(5)}
    antmap.cluster([{"id": id, "text": text} for id, text in pages.items()], source="site").save(tmp_path)
    for step in range(3):
        with antmap.editing(tmp_path) as atlas:
            for again in range(2):
                pages.popitem()
                pages |= {"goats/0": f"goat milk {step} {again}", f"new/{step}/{again}": f"star dust {step} {again}"}
                atlas.add([{"id": id, "text": text} for id, text in pages.items()], source="site", prune=True)
        assert {page.id: atlas.text(page.id) for page in antmap.load(tmp_path).pages} == pages


@pytest.mark.parametrize("text", [True, False])
def test_regroup_takes_phrases_from_the_whole_text(text):
    draw = random.Random(0)
    phrases = {"goats": "stem cells", "stars": "Bank of England"}
    pages = [f"{sentence(name, draw, 70)}{f'. The {phrases[name]}' * 9}." for name in phrases for _ in range(15)]
    atlas = antmap.cluster(pages, text=text)
    atlas.regroup(2)
    assert any("Bank of England" in topic.keywords for topic in atlas.topics) == text
