import io
import zipfile
from datetime import datetime

import pytest
import xlsxwriter

import antmap
from antmap.sources.tables.workbook import read_sheets
from samples import write_files


def xlsx(cells):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"default_date_format": "dd/mm/yy"}) as book:
        sheet = book.add_worksheet("Pages")
        for place, value in cells.items():
            sheet.write(place, value)
    return buffer.getvalue()


def ods(rows):
    prefixes = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
    )
    table = f'<office:spreadsheet><table:table table:name="Pages">{rows}</table:table></office:spreadsheet>'
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as parts:
        parts.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        parts.writestr("META-INF/manifest.xml", "<manifest/>")
        content = f"<office:document-content {prefixes}><office:body>{table}</office:body></office:document-content>"
        parts.writestr("content.xml", content)
    return buffer.getvalue()


def ods_row(text, gap=1):
    cell = f'<table:table-cell office:value-type="string"><text:p>{text}</text:p></table:table-cell>'
    return f'<table:table-row><table:table-cell table:number-columns-repeated="{gap}"/>{cell}</table:table-row>'


ODS_GAP = '<table:table-row table:number-rows-repeated="900000"><table:table-cell/></table:table-row>'
WITH_A_FAR_CELL = {
    "far.xlsx": xlsx({"B2": "text", "B3": "goat", "B900000": "sheep", "XFD1048576": "x"}),
    "far.ods": ods(ods_row("text") + ods_row("goat") + ODS_GAP + ods_row("sheep") + ods_row("x", gap=16000)),
}


@pytest.mark.parametrize("name", WITH_A_FAR_CELL)
def test_a_far_cell_costs_no_more_than_a_near_one(tmp_path, name):
    assert sum(max(len(row), 1) for row in read_sheets(WITH_A_FAR_CELL[name])["Pages"]) < 2000
    pile = antmap.read(write_files(tmp_path, {name: WITH_A_FAR_CELL[name]}))
    assert [page.text for page in pile] == ["goat", "sheep"]
    assert len(pile.skipped) == 1


def test_a_workbook_without_its_extension_and_with_real_dates(tmp_path):
    book = xlsx({"A1": "text", "B1": "date", "A2": "goat", "B2": datetime(2024, 2, 1, 9, 30)})
    [page] = antmap.read(write_files(tmp_path, {"download": book}))
    assert (page.text, page.date) == ("goat", "2024-02-01T09:30:00Z")
