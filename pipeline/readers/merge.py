"""One list of mentions from several readers, keeping who found what."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from pipeline.readers.protocol import Merge, Reading
from pipeline.readers.registry import is_bare_name, readers_of
from pipeline.records import Mention
from pipeline.text.spans import extent, length, overlap
from pipeline.text.wording import wording

# Below this share of their joint length, a mention lies inside another one rather than being its rival.
_RIVAL_SHARE = 0.25
# A bare match with a name stays if the overruling reader gives it more than this probability.
# A reader that has not learned from the project needs to be surer.
_KEEP_NAME_ABOVE = {Merge.OVERRULE: 0.25, Merge.OVERRULE_NAMES: 0.15}


def merge_reading(found: Sequence[Mention], reading: Reading, how: Merge) -> list[Mention]:
    if how is Merge.ONLY_NEW:
        return [*found, *unmatched(found, reading.mentions)]
    if how is Merge.KEEP_EARLIER:
        return merge(found, reading.mentions)
    if how is Merge.OVERRULE_NAMES:
        return merge([each for each in found if not _is_doubted_name(each, reading, how)], reading.mentions)
    return [each for each in merge(reading.mentions, found) if not _is_doubted_name(each, reading, how)]


def _is_doubted_name(mention: Mention, reading: Reading, how: Merge) -> bool:
    if reading.probabilities is None or not is_bare_name(mention):
        return False
    unlikely = reading.probabilities.get(mention.segments, 0.0) <= _KEEP_NAME_ABOVE[how]
    return unlikely or any(overlap(mention.segments, own.segments) for own in reading.mentions)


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
            yield max(share, _RIVAL_SHARE) if cuts_short(mention, second[b]) else share, a, b


def _stretches(mention: Mention) -> range:
    if not mention.segments:
        return range(0)
    start, end = extent(mention.segments)
    return range(start // 256, end // 256 + 1)


def cuts_short(mention: Mention, name: Mention) -> bool:
    if not 0 < overlap(mention.segments, name.segments) == length(mention.segments) < length(name.segments):
        return False
    return is_bare_name(name) and all(each.merge is not Merge.OVERRULE for each in readers_of(mention))


def _joined(mention: Mention, rival: Mention) -> Mention:
    boundaries = dict.fromkeys((mention.segments, *mention.alternatives, rival.segments, *rival.alternatives))
    if cuts_short(mention, rival):
        mention = replace(mention, segments=rival.segments, quote=rival.quote)
    return replace(
        mention,
        readers=mention.readers | rival.readers,
        denied=mention.denied or rival.denied,
        alternatives=tuple(each for each in boundaries if each != mention.segments),
    )
