"""The command line: arguments and printing, through the API."""

from extractor.cli.app import main

__all__ = ["main"]
