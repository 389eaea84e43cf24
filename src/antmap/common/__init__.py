"""Helpers, options and plain records that every other package may use."""
