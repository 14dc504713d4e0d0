"""A paper's record, with its rows, evidence and doubts."""
