"""The funnel: where the gold mentions go. No layer can add one that the readers missed."""

from dataclasses import dataclass

from pipeline.measure.census import Census, Count, Share
from pipeline.measure.counts import MatchCounts
from pipeline.measure.dial import RIGHT
from pipeline.measure.tags import Loss, Tag, TagFamily
from pipeline.readers.protocol import Reader
from pipeline.readers.registry import READERS


@dataclass(frozen=True, slots=True)
class ReaderFunnel:
    reader: str
    label: str
    records: Count
    found: Count
    alone: Count
    """Found by no other reader."""
    on_menu: Count
    picked: Count
    precision: Share
    ceiling: Share


@dataclass(frozen=True, slots=True)
class Funnel:
    gold: Count
    found: Count
    on_menu: Count
    picked: Count
    ceiling: Share
    """The recall that a perfect menu and a perfect pick would reach."""
    detection_f1: float | None
    f1: float | None
    """Span and code, over all records."""
    lost: dict[Loss, Count]
    readers: list[ReaderFunnel]


def funnel(census: Census) -> Funnel | None:
    if not census.has_scores:
        return None
    gold, found, picked = census.count(Tag.GOLD), census.count(Tag.FOUND), census.count(RIGHT)
    records = census.count(Tag.RECORD, Tag.SCORED).value
    readers = (_of_reader(census, reader) for reader in READERS)
    return Funnel(
        gold=gold,
        found=found,
        on_menu=census.count(Tag.ON_MENU),
        picked=picked,
        ceiling=census.share(Tag.FOUND, Tag.GOLD),
        detection_f1=MatchCounts(found.value, records, gold.value).f1,
        f1=MatchCounts(picked.value, records, gold.value).f1,
        lost={loss: census.count(TagFamily.LOST(loss)) for loss in Loss},
        readers=[each for each in readers if each.records.value],
    )


def _of_reader(census: Census, reader: Reader) -> ReaderFunnel:
    own = TagFamily.READER(reader.name)
    return ReaderFunnel(
        reader=reader.name,
        label=reader.label,
        records=census.count(Tag.SCORED, own),
        found=census.count(own, Tag.FOUND),
        alone=census.count(TagFamily.ONLY(reader.name), Tag.FOUND),
        on_menu=census.count(own, Tag.ON_MENU),
        picked=census.count(own, RIGHT),
        precision=census.share(Tag.FOUND, Tag.SCORED, own),
        ceiling=census.share(f"{own} {Tag.FOUND}", Tag.GOLD),
    )
