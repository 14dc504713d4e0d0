"""papers.xlsx: what changed in a saved one, as edits, and writing the tables into one."""
