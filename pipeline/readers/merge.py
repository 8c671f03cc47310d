"""One list of mentions from several readers, keeping who found what."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from pipeline.records import Mention, Reader
from pipeline.text.spans import extent, length, overlap
from pipeline.text.wording import wording

# Below this share of their joint length, a mention lies inside another one rather than being its rival.
_RIVAL_SHARE = 0.25


def merge(first: Sequence[Mention], second: Sequence[Mention]) -> list[Mention]:
    """Where two readers draw one mention differently, the first one's boundary stands.

    Unless it cuts a name short: a quoted "cancer" inside "breast cancer" is the longer name.
    """
    pairs = pair(first, second)
    merged = [
        _joined(mention, second[pairs[n]]) if n in pairs else mention for n, mention in enumerate(first)
    ]
    paired = set(pairs.values())
    return merged + [mention for n, mention in enumerate(second) if n not in paired]


def unmatched(known: Sequence[Mention], others: Sequence[Mention]) -> list[Mention]:
    return merge(known, others)[len(known) :]


def pair(first: Sequence[Mention], second: Sequence[Mention]) -> dict[int, int]:
    """Match two readings one to one, by position, the closest overlaps first.

    A reader's own nested mentions, and the parts of its coordinations, therefore stay apart.
    """
    pairs: dict[int, int] = {}
    taken: set[int] = set()
    for share, a, b in sorted(_likenesses(first, second), key=lambda candidate: -candidate[0]):
        if share >= _RIVAL_SHARE and a not in pairs and b not in taken:
            pairs[a] = b
            taken.add(b)
    return pairs


def _likenesses(first: Sequence[Mention], second: Sequence[Mention]) -> Iterator[tuple[float, int, int]]:
    unplaced = {wording(mention.quote): b for b, mention in enumerate(second) if not mention.segments}
    # Mentions are filed by stretch of text, so that a long document costs no more a mention than a short one.
    nearby: dict[int, list[int]] = {}
    for b, mention in enumerate(second):
        for stretch in _stretches(mention):
            nearby.setdefault(stretch, []).append(b)
    for a, mention in enumerate(first):
        if not mention.segments and wording(mention.quote) in unplaced:
            yield 1.0, a, unplaced[wording(mention.quote)]
        for b in sorted({b for stretch in _stretches(mention) for b in nearby.get(stretch, ())}):
            shared = overlap(mention.segments, second[b].segments)
            share = shared / (length(mention.segments) + length(second[b].segments) - shared)
            yield max(share, _RIVAL_SHARE) if _cuts_short(mention, second[b]) else share, a, b


def _stretches(mention: Mention) -> range:
    if not mention.segments:
        return range(0)
    start, end = extent(mention.segments)
    return range(start // 256, end // 256 + 1)


def _cuts_short(mention: Mention, name: Mention) -> bool:
    inside = overlap(mention.segments, name.segments)
    # The tagger has seen the names, and drew its boundary as people do.
    may_yield = name.readers == {Reader.LEXICON} and Reader.LEARNED not in mention.readers
    return may_yield and 0 < inside == length(mention.segments) < length(name.segments)


def _joined(mention: Mention, rival: Mention) -> Mention:
    boundaries = dict.fromkeys((mention.segments, *mention.alternatives, rival.segments, *rival.alternatives))
    if _cuts_short(mention, rival):
        mention = replace(mention, segments=rival.segments, quote=rival.quote)
    return replace(
        mention,
        readers=mention.readers | rival.readers,
        denied=mention.denied or rival.denied,
        alternatives=tuple(each for each in boundaries if each != mention.segments),
    )
