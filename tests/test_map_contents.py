"""What goes into map.html. tests/system has the tests that need a browser."""

import pytest

import antmap
from antmap.report.column_order import cell_ranks
from antmap.report.heading import atlas_heading
from antmap.report.word_index import word_index
from samples import PROSE, html, subject_rows, write_files


@pytest.mark.parametrize(
    "rising",
    [
        ["-3", "0.5", "980", "1,170", "1,170.5", "12 000", "1.2M"],
        ["0,125", "3,5", "980", "1.170", "1.170,25"],
        ["<1%", "9.5 %", "12%", "100%"],
        ["-$5", "$0.99", "$1,200"],
        ["0:59", "12:00", "1:00:00"],
        ["02/01/2024", "13/01/2024", "01/02/2024"],
        ["March 2023", "2023-12-01", "Jan 5, 2025"],
    ],
)
def test_cells_are_ranked_as_people_read_them(rising):
    assert cell_ranks(["n/a", *reversed(rising), ""]) == [None, *reversed(range(len(rising))), None]


@pytest.mark.parametrize("cells", [["ann", "bob", "3"], ["", "n/a"], ["10.0.0.1", "10.0.0.2"], ["1,2,3x", "é"]])
def test_other_cells_have_no_order(cells):
    assert cell_ranks(cells) is None


def test_the_word_index_shows_neither_the_order_of_words_nor_their_counts():
    def index(text):
        rows = [*subject_rows(3), {"id": "memo", "text": text}]
        return word_index(antmap.cluster(rows, language="en").state) | {"spellings": None}

    assert index("merger fails, bank wins") == index("bank bank fails, merger wins") != index("bank fails")


def test_the_heading_is_the_host_or_the_home_page_or_the_source(tmp_path):
    def heading(pages):
        return atlas_heading(antmap.cluster(pages).state)

    assert heading([{"url": f"https://www.farm.example/{n}", "text": PROSE} for n in range(3)]) == "farm.example"
    folder = write_files(tmp_path / "pages", {"a.html": html()})
    assert heading(antmap.read(folder)) == "pages"
    assert heading(antmap.read(write_files(folder, {"index.html": html("Hill Farm")}))) == "Hill Farm"
