"""A list of concepts, whose order numbers the nodes."""

import re

from linktrial import InputError, Member

_HEADERS = r"(concept|keyword|term|name)s?([ _]?(name|list)s?)?"


def read_concepts(file: Member) -> list[str]:
    """The lines that are not empty, without a header or a spreadsheet's quotes and separators.

    A concept that is listed twice stays two nodes, as in Science4cast's own list.
    """
    try:
        lines = re.split("[\r\n]", file.read().decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8 text with one concept on each line.") from None
    cells = (line.strip().rstrip(",; \t") for line in lines)
    concepts = [cell[1:-1] if cell[0] == cell[-1] == '"' else cell for cell in cells if cell.strip('"')]
    if concepts and re.fullmatch(_HEADERS, concepts[0], re.IGNORECASE):
        del concepts[0]
    if not concepts:
        raise InputError(f"{file} holds no concept.")
    return concepts
