"""All that leans on openpyxl's private parts, which is for speed. Its version is held for this."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from openpyxl.cell.rich_text import CellRichText
from openpyxl.packaging.relationship import RelationshipList
from openpyxl.styles import PatternFill
from openpyxl.styles.cell_style import StyleArray


def cells_of(sheet: Any) -> dict[tuple[int, int], Any]:
    """The sheet's own store, by row and column. openpyxl's loops make a cell for every gap."""
    cells: dict[tuple[int, int], Any] = sheet._cells
    return cells


def put_text(cell: Any, text: str) -> None:
    """Past the setter, which is slow and takes some texts for formulas or errors."""
    cell._value, cell.data_type = text, "s"


def copy_style(model: Any, cell: Any) -> None:
    cell._style = StyleArray(model)


def style_of(cell: Any) -> Any:
    return StyleArray(cell._style)


def tint(sheet: Any, cells: Iterable[Any], colour: str) -> None:
    """Those that have no colour yet."""
    fills = sheet.parent._fills
    ours = fills.add(PatternFill("solid", fgColor=colour))
    blank = {number for number, fill in enumerate(fills) if not fill.fill_type}
    for cell in cells:
        cell._style = cell._style or StyleArray()
        if cell._style.fillId in blank:
            cell._style.fillId = ours


def clear_tints(sheet: Any, colours: Collection[str]) -> None:
    fills = [str(getattr(fill, "fgColor", "")) for fill in sheet.parent._fills]
    ours = {number for number, fill in enumerate(fills) if any(c in fill for c in colours)}
    for cell in cells_of(sheet).values():
        if cell.has_style and cell._style.fillId in ours:
            cell._style.fillId = 0


@contextmanager
def faster_loading() -> Iterator[None]:
    """openpyxl searches a list for each link, which takes minutes for a large sheet, and builds
    several objects for each plain text, which takes a fifth of its time."""
    find_link, read_text = RelationshipList.get, vars(CellRichText)["from_tree"]

    def link_by_id(links: Any, name: str) -> Any:
        if len(getattr(links, "by_id", ())) != len(links):
            links.by_id = {link.Id: link for link in reversed(links)}
        return links.by_id[name]

    def text_from(element: Any, in_general: Any = CellRichText.from_tree) -> Any:
        is_plain = len(element) == 1 and element[0].tag.endswith("}t") and element[0].text
        return (element[0].text.replace("x005F_", ""),) if is_plain else in_general(element)

    RelationshipList.get, CellRichText.from_tree = link_by_id, text_from  # type: ignore[method-assign, assignment]
    try:
        yield
    finally:
        RelationshipList.get, CellRichText.from_tree = find_link, read_text  # type: ignore[method-assign]
