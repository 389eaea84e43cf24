"""The same texts in each kind of source, so that the readers can be timed against each other."""

import csv
import io
import json
import shutil
from html import escape
from pathlib import Path

import pyarrow
import pyarrow.parquet
import xlsxwriter
from warcio import WARCWriter

_CELL_CHARACTERS = 32_767  # a workbook's limit


def write_containers(jsonl: Path, folder: Path) -> list[Path]:
    texts = [json.loads(line)["text"][:_CELL_CHARACTERS] for line in jsonl.read_bytes().splitlines()]
    pages = [f"<p>{escape(text)}</p>".encode() for text in texts]
    (folder / "html").mkdir(parents=True)
    for number, page in enumerate(pages):
        (folder / f"html/{number}.html").write_bytes(page)
    for kind in "zip", "gztar":
        shutil.make_archive(str(folder / "html"), kind, folder / "html")
    with (folder / "html.warc.gz").open("wb") as file:
        writer = WARCWriter(file)
        for number, page in enumerate(pages):
            url = f"https://example.org/{number}"
            body = io.BytesIO(page)
            writer.write_record(writer.create_warc_record(url, "resource", body, warc_content_type="text/html"))

    (folder / "text.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    with (folder / "text.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([text] for text in ["text", *texts])
    pyarrow.parquet.write_table(pyarrow.table({"text": texts}), folder / "text.parquet")
    with xlsxwriter.Workbook(folder / "text.xlsx") as book:
        sheet = book.add_worksheet()
        for row, text in enumerate(["text", *texts]):
            sheet.write_string(row, 0, text)
    return sorted(folder.iterdir())
