"""Names in several scripts. The fonts are made here, so that none need be installed."""

import struct

import pytest
from PIL import Image, ImageDraw

import antmap
from antmap.report import fonts

SIZE = 40


def block_font(characters):
    """A TrueType font that has only these characters, each a filled square that stands on the baseline."""
    square = struct.pack(">5h2H4B8h", 1, 0, 0, 800, 800, 3, 0, 1, 1, 1, 1, 0, 0, 800, 0, 0, 800, 0, -800) + bytes(2)
    groups = b"".join(struct.pack(">3I", code, code, 1) for code in sorted(map(ord, characters)))
    tables = {
        b"cmap": struct.pack(">4HI2H3I", 0, 1, 3, 10, 12, 12, 0, 16 + len(groups), 0, len(characters)) + groups,
        b"glyf": square,
        b"head": struct.pack(">4I2H2q9h", 0x10000, 0, 0, 0x5F0F3CF5, 0, 1000, 0, 0, 0, 0, 800, 800, 0, 8, 2, 0, 0),
        b"hhea": struct.pack(">I16h", 0x10000, 800, -200, 0, 1000, *[0] * 11, 2),
        b"hmtx": struct.pack(">4h", 1000, 0, 1000, 0),
        b"loca": struct.pack(">3H", 0, 0, len(square) // 2),
        b"maxp": struct.pack(">I14H", 0x10000, 2, 4, 1, 0, 0, 1, *[0] * 8),
    }
    directory = struct.pack(">I4H", 0x10000, len(tables), 0, 0, 0)
    body = b""
    for tag, table in tables.items():
        directory += struct.pack(">4s3I", tag, 0, 12 + 16 * len(tables) + len(body), len(table))
        body += table + bytes(-len(table) % 4)
    return directory + body


@pytest.fixture(autouse=True)
def chinese_only(tmp_path, monkeypatch):
    """The machine has a broken font, and one that has Chinese but no Latin letter, as Droid Sans Fallback."""
    (tmp_path / "broken.ttf").write_bytes(b"no font")
    (tmp_path / "chinese.ttf").write_bytes(block_font("比赛球队"))
    monkeypatch.setattr(fonts, "_installed", lambda: [str(tmp_path / "broken.ttf"), str(tmp_path / "chinese.ttf")])


def drawn(text, anchor="ls", x=200):
    image = Image.new("L", (500, 200))
    ImageDraw.Draw(image).text((x, 100), text, 255, fonts.load_font(fonts.font_for(text), SIZE), anchor=anchor)
    return image


def test_one_font_is_used_where_one_will_do(tmp_path):
    assert [fonts.font_for(text) for text in ("比赛", "NBA", "NBA, 猫")] == [str(tmp_path / "chinese.ttf"), "", None]


def test_a_mixed_name_is_its_parts_on_one_baseline():
    mixed = drawn("比赛NBA")
    assert mixed.crop((0, 0, 280, 200)) == drawn("比赛").crop((0, 0, 280, 200))
    assert mixed.crop((280, 0, 500, 200)) == drawn("NBA", x=280).crop((280, 0, 500, 200))


def test_a_mixed_name_keeps_to_its_anchor():
    font = fonts.load_font(fonts.font_for("比NBA赛"), SIZE)
    box = drawn("比NBA赛", "mm").getbbox()
    assert box[0] == pytest.approx(200 - font.getlength("比NBA赛") / 2, abs=1)
    assert (box[1] + box[3]) / 2 == pytest.approx(100, abs=SIZE / 8)
    assert ImageDraw.Draw(Image.new("L", (1, 1))).textbbox((200, 100), "比NBA赛", font, anchor="mm") == box


def test_the_map_warns_only_of_names_that_no_font_has(atlas, tmp_path):
    atlas.rename(0, "NBA, 比赛, 球队")
    atlas.rename(1, "猫")
    with pytest.warns(antmap.AntmapWarning, match="1 of the names"):
        atlas.save(tmp_path / "out")
