"""The files that lie beside atlas.sqlite."""

from pathlib import Path

from antmap.parallel import map_threads
from antmap.report.figure import write_figure
from antmap.report.layout import lay_out
from antmap.report.tables import write_tables
from antmap.report.web_map import write_web_map
from antmap.result import Result


def draw_files(result: Result, folder: Path) -> None:
    layout = lay_out(result)

    def write_text_files() -> None:
        write_tables(result, folder)
        write_web_map(result, layout, folder / "map.html")

    # Pillow releases the GIL as it compresses.
    map_threads(lambda write: write(), [lambda: write_figure(result, layout, folder / "map.png"), write_text_files])
