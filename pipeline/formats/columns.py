"""What people call the columns of a corpus or a vocabulary, and the values in them."""

import re
from collections.abc import Mapping, Sequence
from enum import StrEnum


class ColumnRole(StrEnum):
    ID = "id"
    TEXT = "text"
    CODE = "code"
    NAME = "name"
    SYNONYMS = "synonyms"
    ALT_CODES = "alt_codes"
    PARENTS = "parents"
    DEFINITION = "definition"
    ACTIVE = "active"
    RETIRED = "retired"
    SUCCESSORS = "successors"
    PREFERRED = "preferred"


Headings = Mapping[ColumnRole, Sequence[str]]
"""For each role, patterns for its heading as `heading_key` spells it, the likeliest first."""

CORPUS: Headings = {
    ColumnRole.TEXT: (
        "text",
        r"(?!(\w+ )*(id|url|type|date|length|count|source|language)$)((\w+ ){0,2}text|text( \w+){1,2})",
        r"(\w+ )?(body|contents?)",
        "abstract|narrative|transcript|message|post|review|sentence|passage|tweet|verbatim",
        "document|description|comments?|notes?|response|answer|feedback|report",
    ),
    ColumnRole.ID: (
        "id",
        "(doc|document|text) ?id|pmid|identifier|uid|uuid",
        "(post|note|record|report|review|message|comment|ticket|case|tweet|article|row) ?(id|number|no)",
    ),
}

VOCABULARY: Headings = {
    ColumnRole.CODE: (
        "code",
        "concept ?(code|id)|curie|cui|sctid",
        "id|identifier",
        r"(?!alt|other|secondary|parent|successor|replace)\w+ (code|id)",
    ),
    ColumnRole.NAME: (
        "name",
        "preferred ?(name|term|label)|pref ?label",
        "(concept )?(name|term|label)|title|display",
        r"(?!alt|other|parent)\w+ (name|term|label)",
        "description",
    ),
    ColumnRole.SYNONYMS: ("synonyms?|alias(es)?|(alt|alternative|other) ?(names?|labels?|terms?)",),
    ColumnRole.ALT_CODES: (r"(alt|alternate|alternative|other|secondary) ?(\w+ )?(codes?|ids?)",),
    ColumnRole.PARENTS: ("parents?( ?(codes?|ids?))?|is ?a|broader",),
    ColumnRole.DEFINITION: ("definitions?|def", "description"),
    ColumnRole.ACTIVE: ("(is ?)?(active|current)",),
    ColumnRole.RETIRED: ("(is ?)?(retired|obsolete|deprecated|inactive)",),
    ColumnRole.SUCCESSORS: ("successors?|replaced ?by|replacements?",),
    ColumnRole.PREFERRED: ("(is ?)?preferred",),
}

_NONE: Mapping[str, str] = {}
_YES = {"true", "t", "yes", "y", "1", "1.0", "x", "on"}
_NO = {"false", "f", "no", "n", "0", "0.0", "off"}


def heading_key(heading: str) -> str:
    """`Post_ID`, `postId` and ` post id ` are all `post id`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading[:100])
    return " ".join(re.findall(r"[^\W_]+", spaced.casefold()))


def assign(
    header: Sequence[str], headings: Headings, chosen: Mapping[str, str] = _NONE
) -> dict[ColumnRole, int]:
    """The position of each role's column: the chosen one, or else a guess. A column has one role at most."""
    keys = [heading_key(heading) for heading in header]
    positions = {
        role: header.index(chosen[role]) for role in headings if (chosen.get(role) or None) in header
    }
    for role, patterns in headings.items():
        free = [(at, key) for at, key in enumerate(keys) if at not in positions.values()]
        found = next((at for pattern in patterns for at, key in free if re.fullmatch(pattern, key)), None)
        if found is not None and role not in chosen:
            positions[role] = found
    return positions


def truth(value: object, *, default: bool) -> bool | None:
    """A yes or no as files write it; the default when it is blank; None when it is neither."""
    word = "" if value is None else str(value).strip().casefold()
    if not word:
        return default
    return True if word in _YES else False if word in _NO else None


def split_list(cell: str) -> tuple[str, ...]:
    return tuple(item for part in cell.split("|") if (item := part.strip()))
