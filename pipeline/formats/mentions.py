"""Checking a marked mention against its text, the same way in every annotated format."""

from itertools import pairwise

from pipeline.formats.report import Report, shown
from pipeline.text.spans import Segments, quote_of
from pipeline.text.wording import wording


def fits(text: str, segments: Segments, quote: str | None, place: str, report: Report) -> bool:
    """Whether a mention's offsets can be trusted. Anything short of a match is reported."""
    offsets = " and ".join(f"{start}-{end}" for start, end in segments[:5])
    if any(not 0 <= start < end <= len(text) for start, end in segments):
        report.skip(place, f"a mention's offsets {offsets} are no span of a {len(text):,}-character text")
        return False
    if any(end > start for (_, end), (start, _) in pairwise(segments)):
        report.skip(place, f"a mention's spans {offsets} overlap each other")
        return False
    found = quote_of(text, segments)
    if quote is None or not segments or quote == found:
        return True
    cause = f"the mention {shown(quote)} has offsets {offsets}, where the text reads {shown(found)}"
    if _letters(quote) != _letters(found):
        report.skip(place, cause)
        return False
    report.warn(place, f"{cause}; the words are the same, so the offsets are used")
    return True


def _letters(words: str) -> str:
    return "".join(filter(str.isalnum, wording(words)))
