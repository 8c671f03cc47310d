"""Sizes past which a file, or a part of it, is refused. docs/formats.md states them."""

FILE_BYTES = 4 * 1024**3
LINE_CHARACTERS = 32_000_000
"""An exported line holds a document and the menus of all its records."""
DOCUMENT_CHARACTERS = 2_000_000
ID_CHARACTERS = 200
"""For a document's id and a concept's code."""
LABEL_CHARACTERS = 100
NAME_CHARACTERS = 4_096
CONCEPTS = 5_000_000
LISTED_PROBLEMS = 200
