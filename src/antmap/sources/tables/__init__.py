"""Table formats. Each gives rows, which `antmap.sources.rows` turns into documents."""

from antmap.sources.tables.delimited import read_delimited
from antmap.sources.tables.json_rows import read_json
from antmap.sources.tables.parquet import read_parquet
from antmap.sources.tables.wordpress import read_wordpress
from antmap.sources.tables.workbook import read_workbook

__all__ = ["read_delimited", "read_json", "read_parquet", "read_wordpress", "read_workbook"]
