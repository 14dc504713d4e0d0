"""Reading a folder of 500 PDFs, and refreshing it. They are copies of those in a given folder."""

import argparse
import shutil
import tempfile
from itertools import cycle
from pathlib import Path

from benchmarks.common import extractor
from tests.scripted import Server

FILES = 500

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path)
originals = sorted(parser.parse_args().folder.glob("*.pdf"))
with tempfile.TemporaryDirectory() as name, Server() as server:
    papers, workspace = Path(name, "papers"), Path(name, "w")
    papers.mkdir()
    for number, original in zip(range(FILES), cycle(originals)):
        shutil.copyfile(original, papers / f"{number}.pdf")
    print(f"run: {extractor('run', papers, '-w', workspace, *server.flags)}")
    print(f"refresh: {extractor('refresh', '-w', workspace)}")
