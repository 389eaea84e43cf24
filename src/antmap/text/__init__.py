"""Documents to pages: their text, links, words, language and terms."""
