"""The names of the files in an output folder."""

ATLAS_FILE = "atlas.sqlite"
DRAWN_FILES = ("pages.csv", "topics.csv", "skipped.csv", "map.png", "map.html")
