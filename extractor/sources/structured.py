"""Making one paragraph of a structured abstract: Background, Methods, Results, and so on."""

from extractor.sources import labels

Line = tuple[int, str]  # with its number


def with_sections_joined(lines: list[Line]) -> list[Line]:
    headings = {labels.heading_of(text) for _, text in lines}
    # One or two such headings more likely sort a reading list.
    has_headings = sum(map(labels.is_a_section, headings)) >= labels.SEVERAL
    joined: list[Line] = []
    sections: list[str] = []  # of the abstract under way
    awaits_text = False
    for number, line in lines:
        is_a_heading = has_headings and labels.is_a_section(labels.heading_of(line))
        text = line.strip("#* ") + ":" if is_a_heading else line
        label, rest = labels.label_of(text)
        is_a_section = labels.is_a_section(label) and (sections or not labels.is_a_detail(label))
        is_after_a_gap = not joined or not joined[-1][1]

        if is_a_section and not _goes_on(sections, label, joined):
            sections = []
            joined.append((number, text))
        elif is_a_section or (awaits_text and text):
            while not joined[-1][1]:
                joined.pop()
            joined[-1] = (joined[-1][0], f"{joined[-1][1]} {text}")
        else:
            joined.append((number, text))
            if text and is_after_a_gap:
                sections = []
        if is_a_section:
            sections.append(label)
        if text:
            awaits_text = bool(is_a_section) and not rest
    return joined


def _goes_on(sections: list[str], label: str, before: list[Line]) -> bool:
    """Whether a section belongs to the abstract before it."""
    if label in sections:
        return False
    if labels.opens_an_abstract(label):
        return bool(sections) and all(map(labels.opens_an_abstract, sections))
    last_line = next((text for _, text in reversed(before) if text), "")
    return bool(sections) or last_line.endswith(".")  # the first part often has no label
