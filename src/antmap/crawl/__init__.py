"""The web to a WARC file, and nothing else. This is the only package that fetches pages."""
