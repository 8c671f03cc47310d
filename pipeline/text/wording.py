"""When two pieces of text count as the same words."""

import unicodedata

_TYPOGRAPHY = str.maketrans("\u2018\u2019\u02bc\u2010\u2011\u2013", "'''---")


def wording(words: str) -> str:
    """The strict key: letter case, spacing and typography aside, the words are identical."""
    return " ".join(unicodedata.normalize("NFKC", words).translate(_TYPOGRAPHY).casefold().split())


def printable(words: str) -> str:
    """A model's own words on one line, without the control characters that it may have made up."""
    return " ".join("".join(" " if unicodedata.category(c) in ("Cc", "Cs") else c for c in words).split())
