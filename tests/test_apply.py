import csv
import shutil
import zipfile
from contextlib import nullcontext

import pytest
import xlsxwriter

import antmap
from antmap.sources.tables.workbook import read_sheets
from samples import made_up_subjects, read_csv, subject_rows, write_jsonl
from test_editing import assert_whole, places
from test_output import contents
from test_store import ATLASES

SUBJECTS = ("goats", "stars", "bread", "ships")


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """Farm and sky has the subtopics Goats and Stars. Bread and Ships have none."""
    atlas = antmap.cluster(subject_rows(15, SUBJECTS), topics=4)
    for subject in SUBJECTS:
        atlas.rename(number_of(atlas, f"{subject}/0"), subject.title())
    atlas.rename(atlas.merge("Goats", "Stars").number, "Farm and sky")
    folder = tmp_path_factory.mktemp("saved")
    atlas.save(folder)
    return folder


@pytest.fixture
def out(saved, tmp_path):
    return shutil.copytree(saved, tmp_path / "out")


def page(atlas, id):
    return next(page for page in atlas.pages if page.id == id)


def number_of(atlas, id):
    return page(atlas, id).topic


def name_of(atlas, id):
    found = page(atlas, id)
    return found.subtopic_name or found.topic_name


def write_csv(path, rows, encoding="utf-8", **dialect):
    with path.open("w", encoding=encoding, errors="replace", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), **dialect)
        writer.writeheader()
        writer.writerows(rows)
    return path


def edited(folder, edits, file="pages.csv", to="edited.csv", without=()):
    """A copy of a drawn file. `edits` are the new cells by a page's id, or by a topic's name."""
    rows = [row | edits.get(row.get("id") or row["name"], {}) for row in read_csv(folder / file)]
    return write_csv(folder.parent / to, [{name: row[name] for name in row if name not in without} for row in rows])


def changes(applied):
    return [move.id for move in applied.moved], [renaming.name for renaming in applied.renamed]


@pytest.mark.parametrize(
    ("cells", "name"),
    [
        ({"topic": "{ships}"}, "Ships"),
        ({"topic_name": "  sHIPS "}, "Ships"),
        ({"topic": "ships"}, "Ships"),
        ({"topic_name": "{ships}"}, "Ships"),
        ({"topic": "{ships}", "topic_name": "Ships"}, "Ships"),
        ({"topic": "", "topic_name": "Ships", "subtopic": "", "subtopic_name": ""}, "Ships"),
        ({"subtopic": "{part}"}, "Stars"),
        ({"subtopic_name": "stars"}, "Stars"),
        ({"topic_name": "Stars"}, "Stars"),
        ({"topic": "{farm}.{part}"}, "Stars"),
        ({"topic": "{farm},{part}"}, "Stars"),
        ({"topic_name": "Cheese"}, "Cheese"),
        ({"topic": "17", "topic_name": "Cheese"}, "Cheese"),
        ({"subtopic_name": "Cheese"}, "Cheese"),
    ],
)
def test_any_cell_of_a_pages_topic_moves_it_once(out, cells, name):
    atlas = antmap.load(out)
    before = places(atlas)
    stars = page(atlas, "stars/0")
    numbers = {"ships": number_of(atlas, "ships/0"), "farm": stars.topic, "part": stars.subtopic}
    file = edited(out, {"goats/1": {column: cell.format(**numbers) for column, cell in cells.items()}})
    assert changes(atlas.apply(file)) == (["goats/1"], [])
    assert name_of(atlas, "goats/1") == name and page(atlas, "goats/1").is_pinned
    assert {id for id, place in places(atlas).items() if place != before[id]} == {"goats/1"}
    assert_whole(atlas)
    history = atlas.history()
    assert changes(atlas.apply(file)) == ([], []) and atlas.history() == history


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        ({"topic": "Ships", "topic_name": "Bread"}, "different topics"),
        ({"topic_name": "Ships", "subtopic_name": "Stars"}, "different topics"),
        ({"topic": "99"}, "no topic 99"),
        ({"topic": "-1"}, "no topic -1"),
        ({"subtopic": "7"}, "no subtopic 7"),
        ({"topic": "03. Jan"}, "is a date"),
        ({"topic": "2027-01-03"}, "is a date"),
        ({"topic_name": "#N/A"}, "error of a formula"),
        ({"topic_name": "????"}, "lost letters"),
        ({"topic_name": "x" * 300}, "200 characters"),
        ({"id": "goats/1x"}, "no page has this id"),
        ({"id": "ships/1"}, "sorted in only some columns"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_applied(cli, out, cells, reason):
    before = contents(out)
    status, output, errors = cli("apply", out, edited(out, {"bread/0": {"topic": "Ships"}, "goats/1": cells}))
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert cells.get("id", "goats/1") in errors and reason in errors and "bread/0" not in errors
    assert contents(out) == before


def test_a_file_edited_in_place_is_one_change_with_one_undo(cli, out):
    before = contents(out)
    edits = {"goats/1": {"topic": "Cheese"}, "goats/2": {"topic_name": "cheese "}, "bread/0": {"topic_name": "Ships"}}
    file = edited(out, edits, to="out/pages.csv")
    mine = file.read_bytes()
    status, output, errors = cli("apply", out, file)
    assert status == 0 and "Cheese, with 2 pages" in output and all(id in output for id in edits)
    assert "pages.edited.csv" in errors and (out / "pages.edited.csv").read_bytes() == mine
    assert {row["revision"] for name in ("pages.csv", "topics.csv") for row in read_csv(out / name)} == {"7"}
    assert "7. " in (history := cli("history", out)[1]) and "3 pages moved and 0 topics renamed" in history
    assert "Nothing changed" in cli("apply", out, out / "pages.edited.csv")[1]
    (out / "pages.edited.csv").unlink()
    cli("undo", out)
    assert contents(out) == before


@pytest.mark.parametrize("without", [(), ["subtopic"]])
def test_topics_are_renamed(out, without):
    atlas = antmap.load(out)
    file = edited(out, {"Ships": {"name": "SHIPS"}, "Stars": {"name": "'=Sky"}}, "topics.csv", without=without)
    assert sorted(changes(atlas.apply(file))[1]) == ["=Sky", "SHIPS"]
    assert (name_of(atlas, "stars/0"), name_of(atlas, "ships/0")) == ("=Sky", "SHIPS")
    assert changes(atlas.apply(file)) == changes(atlas.apply(out / "topics.csv")) == ([], [])
    with pytest.raises(antmap.UsageError, match="also changed in the atlas since revision 6"):
        atlas.apply(edited(out, {"Ships": {"name": "Boats"}}, "topics.csv"))
    with pytest.raises(antmap.UsageError, match="topic 44: there is no such topic"):
        atlas.apply(edited(out, {"Bread": {"topic": "44"}}, "topics.csv"))


def test_all_sheets_of_a_workbook_count(tmp_path):
    atlas = antmap.cluster([*subject_rows(20), {"id": "short", "text": "goat milk"}], topics=3)
    atlas.export(tmp_path / "audit.xlsx")
    with zipfile.ZipFile(tmp_path / "audit.xlsx") as parts:
        pages = parts.read("xl/worksheets/sheet3.xml").decode()
    assert "'Topic names'!$A$2:$A$4" in pages and "showErrorMessage" not in pages
    sheets = read_sheets((tmp_path / "audit.xlsx").read_bytes())
    assert [name for [name] in sheets["Topic names"][1:]] == [topic.name for topic in atlas.topics]

    def apply(*edits):
        for sheet, first, column, cell in edits:
            next(row for row in sheets[sheet] if row[0] == first)[sheets[sheet][0].index(column)] = cell
        with xlsxwriter.Workbook(tmp_path / "edited.xlsx") as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for number, row in enumerate(rows):
                    sheet.write_row(number, 0, row)
        return atlas.apply(tmp_path / "edited.xlsx")

    assert changes(apply()) == ([], [])
    with pytest.raises(antmap.UsageError, match="'short': two rows give it different topics"):
        apply(("To review", "short", "topic_name", "Sky"), ("Pages", "short", "topic_name", "Other"))
    renaming = "Topics", str(number_of(atlas, "stars/0")), "name", "Sky"
    applied = apply(
        renaming, ("Pages", "short", "topic_name", name_of(atlas, "short")), ("Pages", "bread/1", "topic", "sky")
    )
    assert changes(applied) == (["bread/1", "short"], ["Sky"]) and not applied.new_topics
    assert name_of(atlas, "short") == name_of(atlas, "bread/1") == "Sky" and len(atlas.history()) == 1


def test_two_copies_of_one_file_are_both_taken_in(out):
    atlas = antmap.load(out)
    atlas.apply(edited(out, {"goats/1": {"topic": "Cheese"}, "bread/1": {"topic": "Ships"}}))
    second = atlas.apply(edited(out, {"goats/2": {"topic": "cheese"}, "bread/1": {"topic": "Ships"}}))
    assert changes(second) == (["goats/2"], []) and not second.new_topics
    with pytest.raises(antmap.UsageError, match="'goats/1': edited, and also changed in the atlas"):
        atlas.apply(edited(out, {"goats/1": {"topic": "Ships"}, "goats/3": {"topic": "Ships"}}))
    assert [name_of(atlas, f"goats/{number}") for number in (1, 2, 3)] == ["Cheese", "Cheese", "Goats"]


LATER_EDITS = {
    "rename": lambda atlas: atlas.rename("Ships", "Boats"),
    "merge": lambda atlas: atlas.merge("Ships", "Bread"),
    "move": lambda atlas: atlas.move(["bread/2", "ships/2"], to="Stars"),
    "split": lambda atlas: atlas.split("Bread", 2),
    "add": lambda atlas: atlas.add(subject_rows(12, ["music"])),
    "remove": lambda atlas: atlas.remove(["bread/2", "ships/2"]),
    "regroup": lambda atlas: atlas.regroup(3),
}


@pytest.mark.filterwarnings("ignore::antmap.AntmapWarning")
@pytest.mark.parametrize("without", [(), ["revision"]])
@pytest.mark.parametrize("later", LATER_EDITS)
def test_old_rows_take_no_later_change_back(out, later, without):
    tables = [edited(out, {}, name, f"old-{name}", without) for name in ("pages.csv", "topics.csv")]
    file = edited(out, {"goats/1": {"topic_name": "Ships"}}, without=without)
    with antmap.editing(out) as atlas:
        LATER_EDITS[later](atlas)
    atlas = antmap.load(out)
    assert [changes(atlas.apply(table)) for table in tables] == [([], [])] * 2
    if later == "regroup":
        with pytest.raises(antmap.UsageError, match="goats/1"):
            atlas.apply(file)
    else:
        assert changes(atlas.apply(file)) == (["goats/1"], [])
        assert name_of(atlas, "goats/1") == name_of(atlas, "ships/0")


def test_an_edited_row_of_what_was_removed_is_named(out):
    atlas = antmap.load(out)
    atlas.remove(topic="Ships")
    with pytest.raises(
        antmap.UsageError, match=r"'goats/1': the topic 'Ships' .* no longer.*'ships/1': edited, but removed"
    ):
        atlas.apply(edited(out, {"goats/1": {"topic": "Ships"}, "ships/1": {"topic": "Bread"}}))


@pytest.mark.parametrize("is_saved", [True, False])
def test_a_file_of_an_undone_revision_does_not_bring_it_back(out, tmp_path, is_saved):
    atlas = antmap.load(out)
    atlas.move(["bread/2"], to="Ships")
    atlas.save(out if is_saved else tmp_path / "copy")
    file = edited(out if is_saved else tmp_path / "copy", {"goats/1": {"topic": "Bread"}}, without=["x", "y"])
    atlas.undo()
    atlas.rename("Stars", "Sky")
    atlas.save(out)
    atlas = antmap.load(out)
    assert [change.revision for change in atlas.history()][-2:] == [6, 8]
    assert changes(atlas.apply(file)) == (["goats/1"], [])
    assert name_of(atlas, "bread/2") == "Bread"


@pytest.mark.parametrize("file", ["pages.csv", "topics.csv"])
def test_a_file_of_another_clustering_is_refused(tmp_path, file):
    antmap.cluster(subject_rows(15, SUBJECTS), topics=2).save(tmp_path)
    with pytest.raises(antmap.UsageError, match="another atlas or clustering"):
        antmap.cluster(subject_rows(15, SUBJECTS), topics=4).apply(tmp_path / file)


def test_a_revision_that_the_atlas_never_had_is_refused(atlas, out):
    with pytest.raises(antmap.UsageError, match="never had revision 6"):
        atlas.apply(out / "pages.csv")


def test_a_table_of_ones_own_says_what_is_wanted_now(out, tmp_path):
    atlas = antmap.load(out)
    atlas.move(["bread/1"], to="Ships")
    (tmp_path / "mine.csv").write_text("ID;Topic\nbread/1;Bread\nbread/2;Bread\ngoats/1;Farm and sky\nships/1;\n")
    with pytest.warns(antmap.AntmapWarning, match="change nothing .1.: 'ships/1'"):
        assert changes(atlas.apply(tmp_path / "mine.csv")) == (["bread/1"], [])


@pytest.mark.parametrize(("encoding", "separator"), [("cp1252", ";"), ("utf-16", "\t"), ("utf-8", ",")])
def test_what_a_spreadsheet_respells_is_no_edit(tmp_path, encoding, separator):
    spellings = {"007": "7", "7": "7", "3.10": "3,1", "1-2": "02. Jan", "true": "TRUE", "=a": "=a", "新闻": "新闻"}
    spellings |= {"123456789012345678": "1,23457E+17", "123456789012345679": "1,23457E+17"}
    rows = subject_rows(20)
    for row, id in zip(rows[::3], spellings, strict=False):
        row["id"] = id
    atlas = antmap.cluster(rows, topics=3)
    names = {"1.10": "1,1", "March 2024": "Mar-24", "Żółć Коза": "Żółć Коза"}
    for number, name in enumerate(names):
        atlas.rename(number, name)
    atlas.save(tmp_path)
    table = [row | {"topic_name": names[row["topic_name"]]} for row in read_csv(tmp_path / "pages.csv")]
    for row in table:
        id = row["id"].removeprefix("'")
        row["id"] = spellings.get(id, id)
        if id in spellings.keys() - {"7", "123456789012345679"}:
            row["topic"] = "Odd ids"
    table = [dict(reversed(row.items())) for row in reversed(table)]
    applied = atlas.apply(write_csv(tmp_path / "edited.csv", table, encoding, delimiter=separator))
    assert changes(applied) == (["007", "3.10", "1-2", "true", "=a", "新闻", "123456789012345678"], [])


def test_a_tenth_subtopic_is_not_guessed(tmp_path):
    atlas = antmap.cluster(made_up_subjects(11, 8), topics=11)
    atlas.merge(*range(11))
    first = next(page.id for page in atlas.pages if page.subtopic == 0)
    with pytest.raises(antmap.UsageError, match=r"both 0\.1 and 0\.10"):
        atlas.apply(write_csv(tmp_path / "mine.csv", [{"id": first, "topic": "0,1"}]))
    atlas.apply(write_csv(tmp_path / "mine.csv", [{"id": first, "topic": "0.10"}]))
    assert page(atlas, first).subtopic == 10


def test_a_kept_column_keeps_the_name_revision(tmp_path):
    rows = [row | {"revision": "41", "Topic name": "Mine"} for row in subject_rows(20)]
    atlas = antmap.cluster(rows, topics=3, columns=antmap.Columns(keep=["revision", "Topic name"]))
    atlas.save(tmp_path / "out")
    first = read_csv(tmp_path / "out/pages.csv")[0]
    assert (first["revision"], list(first.items())[-1]) == ("41", ("antmap_revision", "0"))
    for id, without in ("goats/1", []), ("goats/2", ["antmap_revision", "topic_name"]):
        with pytest.warns(antmap.AntmapWarning) if without else nullcontext():
            assert changes(atlas.apply(edited(tmp_path / "out", {id: {"topic": "New"}}, without=without))) == ([id], [])


@pytest.mark.parametrize("old", sorted(ATLASES.glob("*.sqlite")), ids=lambda path: path.stem)
def test_atlases_of_every_format_take_a_file(cli, tmp_path, old):
    (tmp_path / "out").mkdir()
    shutil.copy(old, tmp_path / "out/atlas.sqlite")
    id = antmap.load("out").pages[0].id
    assert cli("apply", "out", write_csv(tmp_path / "mine.csv", [{"id": id, "topic": "Mine"}]))[0] == 0
    assert name_of(antmap.load("out"), id) == "Mine"


def test_a_file_that_is_no_such_table_gets_one_line(cli, out, tmp_path):
    (tmp_path / "empty.csv").touch()
    (tmp_path / "cut.xlsx").write_bytes(b"PK\x03\x04")
    rows = write_jsonl(tmp_path / "rows.jsonl", subject_rows(2))
    for file in "missing.csv", "empty.csv", "cut.xlsx", rows, out, out / "map.png", edited(out, {}, without=["id"]):
        status, _, errors = cli("apply", out, file)
        assert (status, errors.count("\n")) == (2, 1), file
