"""The command line: arguments and printing, through the API."""

from extractor.cli.process import main

__all__ = ["main"]
