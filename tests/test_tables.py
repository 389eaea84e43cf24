import csv
import gzip
import io
import json
import sys

import pandas as pd
import pytest
import xlsxwriter

import antmap
from samples import read_csv, write_files

HEADER = ["id", "url", "title", "text"]
ROWS = [
    ["1.1", "https://farm.example/goats", "Goats, mostly", 'The café sells "chèvre"; try it.\nThey climb too.'],
    ["1.10", "https://farm.example/sheep", "Sheep", "Sheep give wool, <meta charset=koi8-r> and graze."],
    ["007", "https://farm.example/hens", "Hens", "Hens lay eggs."],
]
OBJECTS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in OBJECTS)


def delimited(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def workbook(**sheets):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return buffer.getvalue()


SAVED = {
    "plain.csv": delimited([HEADER, *ROWS]),
    "semicolons.CSV": delimited([[name.upper() for name in HEADER], *ROWS], delimiter=";").encode("utf-8-sig"),
    "windows.csv": ("sep=,\r\n" + delimited([HEADER, *ROWS])).encode("cp1252"),
    "unicode.tsv": delimited([HEADER, *ROWS], delimiter="\t").encode("utf-16"),
    "titled.csv": delimited([["Site export"], [], HEADER, ROWS[0], ["", ""], HEADER, *ROWS[1:]], lineterminator="\n"),
    "seo.csv": delimited(
        [["ID", "Address", "Title 1", "Meta Description 1", "Content"], *([*r, "text/html"] for r in ROWS)]
    ),
    "rows.jsonl": LINES,
    "powershell.jsonl": LINES.replace("\n", "\r\n\r\n").encode("utf-16"),
    "numbers.jsonl.gz": gzip.compress(LINES.replace('"1.1"', "1.1").replace('"1.10"', "1.10").encode()),
    "lines.json": LINES,
    "list.json": json.dumps(OBJECTS, indent=2),
    "answer.json": json.dumps({"query": "farm", "web": {"results": OBJECTS}}),
    "indented.jsonl": "\n".join(json.dumps(row, indent=2) for row in OBJECTS),
    "book.xlsx": workbook(Pages=[["Site export"], [], HEADER, *ROWS]),
    "rows.parquet": pd.DataFrame(OBJECTS).to_parquet(),
}


@pytest.fixture
def read(tmp_path):
    def write_and_read(name, content, **columns):
        return antmap.read(write_files(tmp_path, {name: content}) / name, columns=antmap.Columns(**columns))

    return write_and_read


@pytest.mark.parametrize("name", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(read, name):
    assert [[page.id, page.url, page.title, page.text] for page in read(name, SAVED[name])] == ROWS


def test_id_falls_back_to_the_url_and_then_the_row_number(read):
    table = "id,url,text\n,http://farm.example/,goat\n,,sheep\nx,,hen\nx,,cow\n"
    assert [page.id for page in read("t.csv", table)] == ["http://farm.example/", "2", "x", "x (2)"]


def test_rows_of_json_may_differ(read):
    rows = [{"text": "goat \ud83d"}, {"html": "<title>Sheep</title><p>wool"}, {"body": "<p>hen</p>"}, {"id": "none"}]
    pile = read("t.jsonl", "\n".join(map(json.dumps, rows)))
    assert [(page.title, page.text) for page in pile] == [("", "goat \ufffd"), ("Sheep", "wool"), ("", "hen")]
    assert [skip.id for skip in pile.skipped] == ["none"]


def test_a_cell_of_megabytes(read):
    [page] = read("t.csv", delimited([["text"], ["goat, milk\n" * 300_000 + "end"]]))
    assert page.text.endswith("milk\nend")


@pytest.mark.parametrize(
    ("table", "columns", "message"),
    [
        ("content,body\na,b\n", {}, "any of the columns 'content', 'body'"),
        ("text,text\na,b\n", {}, "any of the columns"),
        ("goat,price\na,b\n", {}, "among 'goat', 'price'"),
        ("text\na\n", {"text": "story"}, "no column 'story'"),
        ("text\na\n", {"keep": "colour"}, "'colour' to keep"),
    ],
)
def test_doubt_about_columns_is_an_error_that_lists_them(read, table, columns, message):
    with pytest.raises(antmap.UsageError, match=message):
        list(read("t.csv", table, **columns))


def test_named_columns_win(read):
    [page] = read("t.csv", "text,Story,name\nno,goat milk,Goats\n", text="story", title="name")
    assert (page.title, page.text) == ("Goats", "goat milk")


def test_titles_only_is_said_and_only_named_columns_are_kept(cli, tmp_path):
    write_files(tmp_path, {"t.csv": "Title,Topic,Visits,Owner\nGoat milk,dairy,3,ann\n"})
    _, output, _ = cli("cluster", "t.csv", "--keep-column", "visits", "--keep-column", "Topic")
    assert "t.csv: titles only" in output
    [page] = read_csv(tmp_path / "antmap-out/pages.csv")
    assert (page["visits"], page["kept_Topic"], page["topic"]) == ("3", "dairy", "0")
    assert b"ann" not in (tmp_path / "antmap-out/pages.csv").read_bytes()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.csv", 'id,text\na,goat\nb,"sheep\nc,hen\n'),
        ("t.csv", "id,text\na,goat\nb,sheep, wool\nc,hen\n"),
        ("t.jsonl", '{"text": "goat"}\n\n{"text": "she\n{"text": "hen"}\n'),
    ],
)
def test_a_bad_line_costs_only_itself(read, name, content):
    pile = read(name, content)
    with pytest.warns(antmap.AntmapWarning, match=f"{name}: line 3"):
        assert [page.text for page in pile] == ["goat", "hen"]
    assert len(pile.skipped) == 1


def test_a_quote_in_an_unquoted_tsv_is_a_character(read):
    texts = ['"Goats" climb', '"so do', "hens"]
    assert [page.text for page in read("t.tsv", "id\ttext\n" + "".join(f"{t[-2:]}\t{t}\n" for t in texts))] == texts


def test_a_cut_list_gives_its_whole_items(read):
    with pytest.warns(antmap.AntmapWarning, match="breaks off"):
        assert len(list(read("t.json", json.dumps(OBJECTS)[:-20]))) == 2


def test_every_sheet_with_text_is_read(read):
    pile = read("b.xlsx", workbook(A=[["text"], ["goat"]], B=[["id", "text"], [7, "hen"]], Sums=[["total"], [3]]))
    assert [(page.id, page.text) for page in pile] == [("1", "goat"), ("7", "hen")]
    assert [skip.id for skip in pile.skipped] == ["sheet Sums"]


def test_a_missing_extra_names_its_install_command(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(antmap.AntmapError, match=r'pip install "antmap\[parquet\]"'):
        list(read("t.parquet", SAVED["rows.parquet"]))
