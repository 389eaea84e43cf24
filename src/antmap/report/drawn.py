"""The files that lie beside atlas.sqlite."""

from pathlib import Path

from antmap.report.figure import write_figure
from antmap.report.layout import lay_out
from antmap.report.tables import write_tables
from antmap.report.web_map import web_map
from antmap.store.state import State


def draw_files(state: State, scratch: Path, folder: Path) -> None:
    """Draw into `scratch` the files that are to lie in `folder`."""
    layout = lay_out(state)
    write_figure(state, layout, scratch / "map.png")
    write_tables(state, scratch)
    (scratch / "map.html").write_bytes(web_map(state, layout, folder).encode())
