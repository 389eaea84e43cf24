__version__ = "0.2.0"

# Raised whenever the same page would give other terms, so that older atlases can say so when pages are added.
READING_VERSION = "2"
