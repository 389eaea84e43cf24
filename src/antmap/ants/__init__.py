"""Ants that sort vectors on a grid. Arrays in, a cell for each row out."""
