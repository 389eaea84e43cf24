"""Names and keywords for groups of pages."""
