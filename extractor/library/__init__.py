"""The papers of a workspace: their ids, where each was seen, and which are one paper."""
