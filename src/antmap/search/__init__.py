"""Finding pages by words, by meaning, or by their likeness to another page."""
