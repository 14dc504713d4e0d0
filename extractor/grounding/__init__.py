"""Checking an answer against its abstract. Pure functions: no model, no files."""

from extractor.grounding.walk import Grounded, ground

__all__ = ["Grounded", "ground"]
