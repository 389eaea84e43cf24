"""Figures and charts for a paper."""

import subprocess
import sys
from collections import Counter
from itertools import pairwise
from xml.etree import ElementTree

import numpy as np
import pypdfium2
import pytest
from PIL import Image

import antmap
from antmap.report import canvas, paper_figure
from antmap.report.colour_vision import least_differences
from antmap.report.colours import BLANK_COLOUR, PALETTE, RAMP_STEPS, RARE_COLOUR, SAFE_COLOURS, ramp_colour
from antmap.report.paper_figure import write_paper_figure
from dated_pile import dated_atlas
from samples import made_up_subjects

HOSTILE = "$5 & $6 <script>\\x"


@pytest.fixture(scope="module")
def dated():
    atlas = dated_atlas()
    atlas.rename(0, HOSTILE)
    atlas.rename(1, "bell\x07 שלום")
    return atlas


def drawn(atlas, path, colour_by=None, size=None):
    write_paper_figure(atlas.state, path, colour_by=colour_by, size=size)
    return path


def texts(path):
    return [one.text for one in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")]


def test_names_are_real_text_and_no_markup(dated, tmp_path):
    for name in "chart.svg", "chart.pdf":
        dated.tabulate("year", tmp_path / name)
    for path in drawn(dated, tmp_path / "map.svg"), tmp_path / "chart.svg":
        assert HOSTILE in " ".join(texts(path)) and "bell שלום" in " ".join(texts(path))
    for path in drawn(dated, tmp_path / "map.pdf"), tmp_path / "chart.pdf":
        assert HOSTILE in pypdfium2.PdfDocument(path)[0].get_textpage().get_text_range()
        assert b"/Type3" not in path.read_bytes()


def test_sizes(dated, tmp_path):
    assert Image.open(drawn(dated, tmp_path / "a.png", size="1601x903")).size == (1601, 903)
    assert Image.open(drawn(dated, tmp_path / "b.png", size="3 x 5 in")).size == (900, 1500)
    page = pypdfium2.PdfDocument(drawn(dated, tmp_path / "c.pdf", size="180x120mm"))[0]
    assert np.multiply(page.get_size(), 25.4 / 72) == pytest.approx([180, 120], abs=0.01)


@pytest.mark.parametrize("suffix", [".svg", ".pdf", ".png"])
def test_a_second_run_gives_the_same_bytes(dated, tmp_path, suffix):
    first, second = (drawn(dated, tmp_path / f"{name}{suffix}", "site").read_bytes() for name in "ab")
    assert first == second and b"CreationDate" not in first and b"dc:date" not in first


@pytest.mark.parametrize("by", ["year", "month", "site", "folder", "stars"])
def test_the_legend_has_the_counts_of_tabulate(dated, tmp_path, by):
    totals = Counter()
    for count in dated.tabulate(by):
        totals[count.group] += count.pages
    shown = texts(drawn(dated, tmp_path / "map.svg", by))
    assert {(group, str(pages)) for group, pages in totals.items()} <= set(pairwise(shown))


@pytest.mark.parametrize("by", ["Topic", "confidence", "length", "flags", "date", "published", "change"])
def test_the_other_colourings_of_the_map(dated, tmp_path, by):
    assert "60 pages in 3 topics" in texts(drawn(dated, tmp_path / "map.svg", by))


@pytest.mark.parametrize(
    "wrong", [{"colour_by": "mood"}, *({"size": size} for size in ("", "big", "180x120", "7inx5mm", "99999x900"))]
)
def test_wrong_options_write_nothing(dated, tmp_path, wrong):
    with pytest.raises(antmap.UsageError):
        drawn(dated, tmp_path / "map.svg", **wrong)
    assert not list(tmp_path.iterdir())


def test_too_many_shapes_become_a_bitmap_under_real_text(dated, tmp_path, monkeypatch):
    monkeypatch.setattr(paper_figure, "_MOST_SHAPES", 10)
    path = drawn(dated, tmp_path / "map.svg")
    assert "<image" in path.read_text("utf-8") and HOSTILE in texts(path)


def test_a_name_that_no_font_has_becomes_a_number_with_a_warning(atlas, tmp_path, monkeypatch):
    monkeypatch.setattr(canvas, "font_for", lambda text: None)
    atlas.rename(0, "山羊")
    assert "山羊" in texts(drawn(atlas, tmp_path / "map.svg"))
    with pytest.warns(antmap.AntmapWarning, match="no installed font"):
        path = drawn(atlas, tmp_path / "map.pdf")
    assert "Topic 0" in pypdfium2.PdfDocument(path)[0].get_textpage().get_text_range()


def least_difference(colours):
    return least_differences(colours)[np.triu_indices(len(colours), 1)].min()


def test_colour_blind_readers_can_tell_the_colours_apart():
    assert least_difference(["#ff0000", "#00a000"]) < 25 < least_difference(["#0000ff", "#ffaa00"])
    assert least_difference([*PALETTE[:SAFE_COLOURS], RARE_COLOUR, BLANK_COLOUR]) > 12
    assert least_difference([ramp_colour(share) for share in np.linspace(0, 1, RAMP_STEPS)]) > 8
    assert least_difference([topic.colour for topic in antmap.cluster(made_up_subjects(6, 15), topics=6).topics]) > 12


def test_the_main_job_does_not_import_matplotlib(farm, tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "antmap", "cluster", farm, "-o", tmp_path / "out"]
    assert "matplotlib" not in subprocess.run(command, capture_output=True, text=True, check=True).stderr
