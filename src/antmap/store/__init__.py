"""A result to and from its SQLite file, and the output folder around it."""
