"""Doing to a workbook what a person does in a spreadsheet program."""

import shutil
import subprocess
import zipfile
from contextlib import contextmanager
from pathlib import Path

import openpyxl
import pytest

from extractor import Listener
from extractor.pipeline.project import viewing
from extractor.workspace.folder import Workspace

BOOK = Path("extracted/papers.xlsx")

needs_libreoffice = pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")


class Sheet:
    """`sheet[row, header]` is a cell. A row is named by its number, or by the ID in it."""

    def __init__(self, title="Papers", path=BOOK, book=None):
        self.book = book or openpyxl.load_workbook(path)
        self.sheet = self.book[title]

    @property
    def headers(self):
        return [cell.value for cell in self.sheet[1]]

    def other(self, title):
        return Sheet(title, book=self.book)

    def dicts(self):
        headers, *rows = self.sheet.values
        return [dict(zip(headers, row, strict=True)) for row in rows]

    def find(self, **cells):
        """The number of the one row that has these values."""
        rows = enumerate(self.dicts(), start=2)
        [number] = [number for number, row in rows if cells.items() <= row.items()]
        return number

    def __getitem__(self, place):
        row, header = place
        if header not in self.headers:
            self.sheet.cell(1, len(self.headers) + 1, header)
        number = row if isinstance(row, int) else self.find(ID=row)
        return self.sheet.cell(number, self.headers.index(header) + 1)

    def __setitem__(self, place, value):
        self[place].value = value

    def add(self, **cells):
        number = self.sheet.max_row + 1
        for header, value in cells.items():
            self[number, header] = value

    def delete(self, **cells):
        self.sheet.delete_rows(self.find(**cells))

    def reverse(self, *headers):
        """All columns, or only these."""
        for header in headers or self.headers:
            cells = [self[number, header] for number in range(2, self.sheet.max_row + 1)]
            values = [cell.value for cell in reversed(cells)]
            for cell, value in zip(cells, values, strict=True):
                cell.value = value


@contextmanager
def editing(title="Papers", path=BOOK, by=None):
    yield (sheet := Sheet(title, path))
    sheet.book.properties.lastModifiedBy = by
    sheet.book.save(path)


def copy_of_the_workbook(name):
    return Path(shutil.copyfile(BOOK, name))


def converted_by_libreoffice(path, ending):
    profile = f"-env:UserInstallation={Path('profile').resolve().as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", ending, "--outdir", "saved", path]
    subprocess.run(command, check=True, capture_output=True)
    return Path("saved", f"{Path(path).stem}.{ending}")


def save_in_libreoffice(path=BOOK):
    shutil.copyfile(converted_by_libreoffice(path, "xlsx"), path)


def corrections():
    """The cells that people typed, by paper and header."""
    folded = viewing(Workspace("extracted"), Listener()).fold()
    edits = [*folded.shown().values(), *(edit for edit, _ in folded.waiting)]
    return {(edit.place.paper, edit.header): edit.cell for edit in edits}


def parts(path=BOOK):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def save_parts(content, path=BOOK):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, part in content.items():
            archive.writestr(name, part)
    return path


def replace_in_part(name, old, new, path=BOOK):
    content = parts(path)
    assert old.encode() in content[name]
    save_parts(content | {name: content[name].replace(old.encode(), new.encode())}, path)
