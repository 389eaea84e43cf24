"""The files that lie beside atlas.sqlite."""

from pathlib import Path

from antmap.report.figure import write_figure
from antmap.report.layout import lay_out
from antmap.report.tables import write_tables
from antmap.report.web_map import web_map
from antmap.result import Result


def draw_files(result: Result, scratch: Path, folder: Path) -> None:
    """Draw into `scratch` the files that are to lie in `folder`."""
    layout = lay_out(result)
    write_figure(result, layout, scratch / "map.png")
    write_tables(result, scratch)
    (scratch / "map.html").write_bytes(web_map(result, layout, folder).encode())
