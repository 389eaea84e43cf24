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


@pytest.mark.parametrize(
    "table",
    [
        ",text,type\n0,goat,news\n1,hen,article\n",
        "text,kind,format\ngoat,news,pdf\nhen,article,html\n",
        "text,kind\ngoat,news\nhen,article\n",
        ",text\n0,goat\n1,hen\n",
        "Summary\ntext,2023,2024\ngoat,1,2\nhen,summary,3\n",
        "Title,My report\nid,text\na,goat\nb,hen\n",
        "Site,Owner,Made\nfarm,ann,today\ntext,legs,sound\ngoat,four,bleat\nhen,two,cluck\n",
    ],
)
def test_the_header_is_neither_a_data_row_nor_a_title(read, table):
    assert [page.text for page in read("t.csv", table)] == ["goat", "hen"]


def test_a_data_row_does_not_stand_in_for_a_header_of_unknown_names(read):
    with pytest.raises(antmap.UsageError, match="among 'story', 'kind'"):
        list(read("t.csv", "story,kind\ngoat,news\nhen,article\ncow,article\n"))


STRAY_QUOTES = ['"Goats climb', "sheep graze", 'a hen of 12"', "cows"]


def test_two_stray_quotes_swallow_no_rows(read):
    tabs = "kind\ttext\n" + "".join(f"news\t{text}\n" for text in STRAY_QUOTES)
    assert [page.text for page in read("t.tsv", tabs)] == STRAY_QUOTES
    commas = "id,text\n" + "".join(f"r{number},{text}\n" for number, text in enumerate(STRAY_QUOTES))
    with pytest.warns(antmap.AntmapWarning, match="lines 2 to 4 lie between two quotes"):
        assert [page.text for page in read("t.csv", commas)] == STRAY_QUOTES


@pytest.mark.parametrize("separator", ",\t")
def test_a_quoted_cell_of_several_lines_stays_one(read, separator):
    poem = "Goats climb\nWell, some do\nOthers, not"
    assert [page.text for page in read("t.csv", delimited([["id", "text"], ["p1", poem]], delimiter=separator))] == [
        poem
    ]


ARTICLE = "Goats climb trees and roofs."


@pytest.mark.parametrize(
    "value",
    [
        {"title": "Goats", "content": ARTICLE, "related": [{"title": "Sheep", "url": "/sheep"}] * 9},
        {"title": "Goats", "body": ARTICLE, "comments": [{"id": 1, "body": "So true. " * 50}]},
        {"title": "Goats", "description": ARTICLE, "images": [{"url": "/goat.png", "title": "A goat"}]},
        {"title": {"rendered": "Goats"}, "content": {"rendered": ARTICLE}, "tags": [{"id": 1}]},
        {"status": "ok", "answer": {"title": "Goats", "text": ARTICLE, "tags": [{"title": "farm"}]}},
        {"title": "Feed", "description": "Farm", "items": [{"title": "Goats", "content_text": ARTICLE}]},
        {"content": "ok", "hits": [{"title": "Goats", "text": ARTICLE}], "more": [{"title": "a"}, {"title": "b"}]},
    ],
)
def test_the_article_is_found_beside_lists(read, value):
    assert [(page.title, page.text) for page in read("a.json", json.dumps(value))] == [("Goats", ARTICLE)]
