"""Making small PDFs, with text at given places."""

import textwrap

from tests.helpers import write

FONTS = {"roman": "Times-Roman", "bold": "Times-Bold", "italic": "Times-Italic"}
RULE = object()


class Page:
    def __init__(self):
        self.commands, self.y = [], 760

    def put(self, text, size=10, font="roman", x=72, width=100, gap=14, y=None):
        """A paragraph of `width` characters, `gap` points below the last or else at `y`."""
        self.y = self.y - gap if y is None else y
        for line in textwrap.wrap(text, width):
            self._show(line, font, size, f"1 0 0 1 {x} {self.y}")
            self.y -= 1.2 * size
        return self

    def table(self, rows, xs, gap=10, size=9):
        """A row is a list of cells, of which those in stars are bold, or RULE for a line across.

        The first cell is flush left. Another is centred on its place in `xs`, or in its pair.
        """
        self.y -= gap
        for row in rows:
            if row is RULE:
                self.commands.append(f"{xs[0]} {self.y + size} {xs[-1] - xs[0] + 30} 0.5 re f")
                self.y -= 3
                continue
            for x, cell in zip(xs, row, strict=False):
                text, middle = cell if isinstance(cell, tuple) else (cell, x)
                left = x if middle == xs[0] else middle - 0.24 * size * len(text.strip("*"))
                font = "bold" if text.startswith("*") else "roman"
                self._show(text.strip("*"), font, size, f"1 0 0 1 {left} {self.y}")
            self.y -= 1.3 * size
        return self

    def stamp(self, text):
        self._show(text, "roman", 20, "0 1 -1 0 32 250")
        return self

    def _show(self, text, font, size, matrix):
        self.commands.append(
            f"BT /{font} {size} Tf {matrix} Tm <{text.encode('cp1252').hex()}> Tj ET"
        )


def pdf(name, *pages, trailer="", of_each_page=""):
    fonts = " ".join(
        f"/{key} << /Type /Font /Subtype /Type1 /BaseFont /{font} /Encoding /WinAnsiEncoding >>"
        for key, font in FONTS.items()
    )
    kids = " ".join(f"{3 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} /MediaBox [0 0 612 792] >>",
    ]
    for page in pages:
        content, resources = "\n".join(page.commands), f"/Resources << /Font << {fonts} >> >>"
        objects.append(
            f"<< /Type /Page /Parent 2 0 R {resources} {of_each_page} "
            f"/Contents {len(objects) + 2} 0 R >>"
        )
        objects.append(f"<< /Length {len(content)} >>\nstream\n{content}\nendstream")
    body, places = "%PDF-1.4\n", ""
    for number, text in enumerate(objects, start=1):
        places += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{text}\nendobj\n"
    count = len(objects) + 1
    end = f"trailer\n<< /Size {count} /Root 1 0 R {trailer} >>\nstartxref\n{len(body)}\n%%EOF\n"
    return write(name, f"{body}xref\n0 {count}\n0000000000 65535 f \n{places}{end}")
