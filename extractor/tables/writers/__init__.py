"""A table in each format. In all of them, what users wrote stays text."""
