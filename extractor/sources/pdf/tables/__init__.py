"""The tables of a paper's main text, found from their captions and read as grids."""
