"""The folder that holds a user's papers, answers, edits and tables."""
