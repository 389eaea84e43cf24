"""`antmap tabulate`, and the workbook's sheets of the same counts."""

import json
import subprocess
import sys
from dataclasses import asdict

import pytest

import antmap
from antmap.report.groups import by_time
from antmap.report.tabulation import count_sheets
from dated_pile import counts_in, dated_atlas
from samples import read_csv, subject_rows


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("out")
    dated_atlas().save(folder)
    return folder


def clustered(keep=(), **columns):
    rows = [row | {name: cell(n) for name, cell in columns.items()} for n, row in enumerate(subject_rows(20))]
    return antmap.cluster(rows, topics=3, columns=antmap.Columns(keep=keep))


def groups_of(atlas, by):
    return {count.group for count in atlas.tabulate(by)}


@pytest.mark.parametrize("by", ["year", "month", "site", "folder", "language", "stars"])
def test_json_csv_and_python_have_the_counts_of_pages_csv(cli, out, tmp_path, by):
    status, output, _ = cli("tabulate", out, "--by", by, "--json", "-o", "counts.csv")
    rows = json.loads(output)
    assert status == 0
    assert {(row["topic"], row["group"]): row["pages"] for row in rows} == counts_in(read_csv(out / "pages.csv"), by)
    assert rows == list(map(asdict, antmap.load(out).tabulate(by)))
    assert read_csv(tmp_path / "counts.csv") == [{key: str(value) for key, value in row.items()} for row in rows]
    for row in rows:
        for key in "topic", "group":
            total = sum(other["pages"] for other in rows if other[key] == row[key])
            assert row[f"share_of_{key}"] == pytest.approx(row["pages"] / total, abs=1e-6)


def test_the_sheets_have_the_counts_of_pages_csv(out):
    state = antmap.load(out).state
    sheets = list(count_sheets(state.pages, state.topics))
    assert [name for name, _, _ in sheets] == ["By year", "By folder", "By site"]
    for name, headings, rows in sheets:
        cells = {(row[0], group): n for row in rows for group, n in zip(headings[3:], row[3:], strict=True) if n}
        assert cells == counts_in(read_csv(out / "pages.csv"), name.removeprefix("By "))


def test_the_terminal_shows_empty_years_and_undated_pages(cli, out, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    _, output, errors = cli("tabulate", out, "--by", "year")
    assert output.split()[3:9] == ["2019", "2020", "2021", "2022", "2023", "undated"]
    assert "time of capture: 9" in errors


def test_a_long_gap_is_one_period():
    dates = ["1975-01-05", "2020-11-01", "2021", "2021-02-01"]
    pages = clustered(published=lambda n: dates[n % 4]).state.pages
    assert by_time(pages, "year").labels == ["1975", "1976 to 2019", "2020", "2021"]
    assert by_time(pages, "month").labels[1:] == "1975-02 to 2020-10,2020-11,2020-12,2021,2021-01,2021-02".split(",")


def test_a_pile_without_dates_is_all_undated(atlas, tmp_path):
    counts = atlas.tabulate("month", tmp_path / "chart.svg")
    assert [(count.group, count.pages) for count in counts] == [("undated", 20)] * 3


def test_kept_columns_are_named_as_in_pages_csv():
    atlas = clustered(
        ["site", "Year", "language"],
        site=lambda n: "north" if n % 2 else "",
        Year=lambda n: "first",
        language=lambda n: "Cobol",
        published=lambda n: "2020-01-01",
        url=lambda n: f"https://a.example/{n}",
    )
    assert groups_of(atlas, "site") == {"north", "(none)"}
    assert groups_of(atlas, "antmap_site") == {"a.example"}
    assert groups_of(atlas, "year") == {"first"}
    assert groups_of(atlas, "antmap_year") == {"2020"}
    assert groups_of(atlas, "kept_language") == {"Cobol"}
    assert "Cobol" not in groups_of(atlas, "language")


def test_many_groups_fit_the_terminal_and_stay_text(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    clustered(["owner"], owner=lambda n: f"=1+{n}\x1b[2J").save(tmp_path / "out")
    _, output, _ = cli("tabulate", "out", "--by", "owner")
    assert "(48 others)" in output and "\x1b" not in output and max(map(len, output.splitlines())) <= 80
    cli("tabulate", "out", "--by", "owner", "-o", "owners.csv")
    assert [row["group"][:2] for row in read_csv(tmp_path / "owners.csv")] == ["'="] * 60


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("--by decade", 2, "year, month, site, folder, language, source, kind, stars"),
        ("--by year -o new.txt", 2, ".csv, .svg"),
        ("--by year -o new.csv --shares", 2, "for a chart"),
        ("--by year -o new.svg --size big", 2, "180x120mm"),
        ("--by year -o mine.csv", 1, "--overwrite"),
    ],
)
def test_a_wrong_call_changes_nothing(cli, out, tmp_path, arguments, status, message):
    (tmp_path / "mine.csv").write_text("mine")
    result = cli("tabulate", out, *arguments.split())
    assert result[0] == status and message in result[2]
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_it_imports_nothing_slow(out):
    command = [sys.executable, "-X", "importtime", "-m", "antmap", "tabulate", out, "--by", "stars"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert not [name for name in ("numba", "scipy", "matplotlib") if name in imports]
