import json

import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

import antmap
from antmap.report import workbook
from samples import HOSTILE, PROSE, html, made_up_subjects, write_files, write_jsonl


def flagged(atlas, flag):
    return [page.id for page in atlas.pages if flag in page.flags]


@pytest.fixture(scope="module")
def site():
    rows = [row | {"url": f"https://site.example/docs/{row['id']}"} for row in made_up_subjects(3, 30)]
    rows[0]["url"] = "https://site.example/docs/s1/astray"
    rows.append({"id": "loose", "url": "https://site.example/loose", "text": made_up_subjects(3, 1, seed=1)[2]["text"]})
    for row in rows[3:30:3]:
        row["links"] = ["/loose", "/docs/s0/1"]
    words = rows[4]["text"].split()
    rows.append({"id": "twin", "url": "https://site.example/docs/s1/twin", "text": " ".join(words[::-1])})
    rows.append({"id": "stranger", "text": PROSE})
    rows.append({"id": "short", "text": " ".join(words[:12])})
    rows.append({"id": "s1/1 again", "text": rows[4]["text"]})
    return antmap.cluster([*rows, {"id": "empty", "text": ""}], topics=3)


def test_flags(site):
    assert flagged(site, "misfiled") == ["s0/0", "loose"]
    assert [page.fits_section for page in site.pages if page.fits_section] == ["docs/s0", "docs/s2"]
    assert "stranger" in flagged(site, "off-topic") and len(flagged(site, "off-topic")) <= 3
    assert (flagged(site, "thin"), flagged(site, "duplicate")) == (["short"], ["s1/1 again"])


def test_folders_that_are_not_subjects_misfile_nothing():
    rows = [row | {"id": f"{2020 + n % 4}/{n}"} for n, row in enumerate(made_up_subjects(3, 30))]
    assert not flagged(antmap.cluster(rows), "misfiled")


def test_link_findings(site):
    topic = site.topics[site.pages[3].topic]
    assert (topic.links_inside, topic.links_outside, topic.orphans) == (8, 9, topic.pages - 1)
    assert {site.link_suggestions[0].page, site.link_suggestions[0].other} == {"s1/1", "twin"}


def sheets(path):
    book = CalamineWorkbook.from_path(path)
    return {name: book.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in book.sheet_names}


def test_workbook(site, tmp_path):
    site.export(tmp_path / "audit.xlsx")
    found = sheets(tmp_path / "audit.xlsx")
    shown = ["Summary", "Topics", "Pages", "Duplicates", "To review", "Link suggestions", "Skipped"]
    assert list(found) == [*shown, "Competing pages", "Broken links", "Changes", "By folder", "By site", "Topic names"]
    assert [row[0] for row in found["Pages"][1:]] == [page.id for page in site.pages]
    assert found["Duplicates"][1][::3] == ["s1/1 again", "s1/1"]
    assert {"s0/0", "stranger", "short"} <= {row[0] for row in found["To review"]}
    with pytest.raises(antmap.AntmapError, match="--overwrite"):
        site.export(tmp_path / "audit.xlsx")
    site.export(tmp_path / "audit.xlsx", overwrite=True)


def test_nothing_past_excels_limits_is_dropped_in_silence(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MOST_ROWS", 25)
    monkeypatch.setattr(workbook, "MOST_LINKS", 10)
    rows = [row | {"url": f"https://site.example/{row['id']}", "note": "x" * 40_000} for row in made_up_subjects(2, 15)]
    antmap.cluster(rows, columns=antmap.Columns(keep="note")).export(tmp_path / "audit.xlsx")
    found = sheets(tmp_path / "audit.xlsx")
    assert len(found["Pages"]) + len(found["Pages 2"]) == 32
    said = {what.split()[0]: number for what, number in found["Summary"]}
    assert (said["Further"], said["Cells"]) == (1, 30) and said["Addresses"] >= 15


def test_hostile_text_stays_text(cli, tmp_path):
    write_jsonl(
        tmp_path / "t.jsonl",
        [
            {"id": f"{n}", "title": title, "text": title, "url": "javascript:alert(1)"}
            for n, title in enumerate(HOSTILE)
        ],
    )
    outputs = [
        cli("cluster", "t.jsonl")[1],
        cli("rename", "antmap-out", 0, "[bold]\x1b[2J")[1],
        cli("export", "antmap-out", "a.xlsx")[1],
    ]
    outputs += [cli("show", "antmap-out", *more)[1] for more in ([], ["--topic", 0], ["--page", 3])]
    assert not any("\x1b" in output for output in outputs) and "[bold]" in outputs[3]
    titles = [row[2].strip() for row in sheets(tmp_path / "a.xlsx")["Pages"][1:]]
    assert titles[:3] == HOSTILE[:3] and titles[-1] == HOSTILE[-1]
    assert "<img" not in (tmp_path / "antmap-out/map.html").read_text("utf-8")


def test_reports_link_to_own_files_without_an_absolute_path(cli, tmp_path):
    import zipfile

    write_files(tmp_path / "site", {"a b.html": html()})
    cli("cluster", tmp_path / "site")
    cli("export", "antmap-out", "audit.xlsx")
    page = (tmp_path / "antmap-out/map.html").read_text("utf-8")
    with zipfile.ZipFile(tmp_path / "audit.xlsx") as book:
        parts = b"".join(map(book.read, book.namelist())).decode()
    assert '"../site/a%20b.html"' in page and 'Target="site\\a%20b.html"' in parts
    assert tmp_path.name not in page + parts


def test_exact_rows(site, tmp_path):
    site.export(tmp_path / "rows.jsonl")
    site.export(tmp_path / "rows.parquet")
    rows = [json.loads(line) for line in (tmp_path / "rows.jsonl").read_text("utf-8").splitlines()]
    assert [(row["id"], row["flags"], row["x"]) for row in rows] == [(p.id, p.flags, p.x) for p in site.pages]
    assert pd.read_parquet(tmp_path / "rows.parquet")["id"].tolist() == [row["id"] for row in rows]


def test_show(cli, site):
    site.save("out")
    assert [topic["name"] for topic in json.loads(cli("show", "out", "--json")[1])] == [
        t.name for t in site.state.topics
    ]
    assert len(json.loads(cli("show", "out", "--topic", 1, "--json")[1])) == site.topics[1].pages
    page = cli("show", "out", "--page", "s0/0")[1]
    assert "misfiled" in page and site.pages[0].words[0] in page and site.pages[0].similar[0] in page
    assert "was skipped: has no words" in cli("show", "out", "--page", "empty")[2]
    assert cli("show", "out", "--topic", 9)[0] == cli("show", "nowhere")[0] == 2
