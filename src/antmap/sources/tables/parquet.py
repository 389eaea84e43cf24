"""Parquet, a few rows at a time."""

from collections.abc import Iterator

from antmap.common.extras import require
from antmap.common.page import Entry
from antmap.sources.place import Place
from antmap.sources.rows import read_rows
from antmap.sources.streams import Stream, Unreadable, seekable


def read_parquet(stream: Stream, place: Place) -> Iterator[Entry]:
    arrow, parquet = (require(module, "parquet", "reading Parquet") for module in ("pyarrow", "pyarrow.parquet"))
    try:
        # Unbuffered or read ahead, a whole row group would be in memory, and a file may have only one.
        file = parquet.ParquetFile(seekable(stream), buffer_size=1 << 20, pre_buffer=False)
        batches = file.iter_batches(256, use_threads=False)
        rows = (row for batch in batches for row in batch.to_pylist())
        yield from read_rows(rows, place.inner_source, place.label, place.options.columns)
    except (arrow.ArrowException, UnicodeDecodeError) as error:
        raise Unreadable(f"a Parquet file that is cut short or damaged: {error}") from error
