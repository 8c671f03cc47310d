"""For commands: the options that stand in for the preview's choices."""

from argparse import ArgumentParser
from typing import Any

from pipeline.formats.columns import Headings
from pipeline.formats.source import Choices, storable
from reviewapp.errors import UserError


def add_to(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--column",
        metavar="ROLE=HEADING",
        action="append",
        default=[],
        help="overrule a guess, such as text=Comment; with no heading, no column has the role",
    )
    parser.add_argument("--sheet", metavar="NAME", default="", help="the sheet of a workbook to read")
    parser.add_argument("--no-header", action="store_true", help='the columns are "column 1", and so on')


def chosen(options: dict[str, Any], headings: Headings) -> Choices:
    columns = {}
    for written in options["column"]:
        role, equals, heading = (part.strip() for part in storable(written).partition("="))
        if not equals or role not in headings:
            raise UserError(f"--column takes ROLE=HEADING, where the role is one of {', '.join(headings)}.")
        columns[role] = heading
    return Choices(columns, storable(options["sheet"]), has_header=not options["no_header"])
