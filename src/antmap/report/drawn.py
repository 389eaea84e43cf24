"""The files that lie beside atlas.sqlite."""

from pathlib import Path

from antmap.report.figure import write_figure
from antmap.report.layout import lay_out
from antmap.report.tables import write_tables
from antmap.report.web_map import map_data, map_pieces
from antmap.store.state import State


def draw_files(state: State, scratch: Path, folder: Path) -> None:
    """Draw into `scratch` the files that are to lie in `folder`."""
    layout = lay_out(state)
    write_figure(state, layout, scratch / "map.png")
    write_tables(state, scratch)
    with (scratch / "map.html").open("w", encoding="utf-8", newline="") as file:
        file.writelines(map_pieces(map_data(state, layout, folder, served=False)))
