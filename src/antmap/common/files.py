"""Paths as users give them, and the names of the files in an output folder."""

import os
from typing import TypeAlias

AnyPath: TypeAlias = str | os.PathLike[str]

ATLAS_FILE = "atlas.sqlite"
DRAWN_FILES = ("pages.csv", "topics.csv", "skipped.csv", "map.png", "map.html")
