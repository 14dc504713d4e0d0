"""A paper's record: its grounded answer, with people's corrections applied."""
