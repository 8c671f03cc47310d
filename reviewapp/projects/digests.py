"""A text's identity, which its copies share."""

import hashlib


def digest(text: str) -> str:
    """Equal to SQL's MD5 of it, so that stored texts are compared without being fetched."""
    return hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()
