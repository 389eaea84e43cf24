"""An atlas's state, its SQLite file, and the output folder around that."""
