"""What is written is read back the same, by Holdback's own readers and by the `bioc` library."""

from bioc import biocxml, pubtator
from hypothesis import given
from hypothesis import strategies as st

from pipeline.documents import Annotation, Document, Status
from pipeline.formats.writers.entries import ExportEntry, ExportItem, ReadingState, ReadingSummary
from pipeline.formats.writers.registry import Format
from pipeline.records import AnswerKind
from pipeline.text.spans import extent, quote_of
from tests.pipeline.formats.reading import corpus
from tests.pipeline.formats.writers.writing import entry, item, write

# Whatever Postgres can hold, with the characters that break formats made likely.
CHARACTERS = st.characters(codec="utf-8", exclude_characters="\0") | st.sampled_from(
    '\r\n\t\x85\u2028 .|t<&"\\💊'
)
NAMES = st.text(CHARACTERS, min_size=1, max_size=8).filter(lambda name: name == name.strip())


@st.composite
def documents(draw):
    text = draw(st.text(CHARACTERS, min_size=4, max_size=40).filter(str.strip))
    edges = st.sampled_from([0, 2, 4]).flatmap(
        lambda n: st.sets(st.integers(0, len(text)), min_size=n, max_size=n)
    )
    segments = edges.map(sorted).map(lambda at: tuple(zip(at[::2], at[1::2], strict=True)))
    codes = st.lists(st.from_regex(r"[A-Z]{1,2}:[0-9]{1,3}", fullmatch=True), max_size=2, unique=True).map(
        tuple
    )
    annotations = st.builds(
        Annotation, segments, codes, st.booleans(), status=st.sampled_from(Status), answered=st.booleans()
    ).filter(lambda each: each.answered or not each.codes)
    marked = draw(
        st.none() | st.lists(annotations, max_size=3, unique_by=lambda each: each.segments).map(tuple)
    )
    metadata = draw(st.dictionaries(NAMES, NAMES, max_size=2))
    if marked is None:
        return Document(draw(NAMES), text, None, metadata, complete=())
    rejections = draw(st.lists(segments.filter(bool), max_size=2).map(tuple))
    return Document(draw(NAMES), text, marked, metadata, rejections, draw(segments))


def as_entry(document):
    def as_item(each):
        kind = (
            AnswerKind.CONCEPT
            if each.codes
            else AnswerKind.NO_CONCEPT
            if each.answered
            else AnswerKind.NO_ANSWER
        )
        quote = quote_of(document.text, each.segments)
        return ExportItem(each.segments, quote, each.status, kind, each.codes, denied=each.denied)

    reading = ReadingSummary(ReadingState.FAILED if document.annotations is None else ReadingState.READ)
    mentions = [as_item(each) for each in document.annotations or ()]
    rejections = [
        ExportItem(each, quote_of(document.text, each), Status.REVIEWED, None) for each in document.rejections
    ]
    about = {"corpus": "Posts", "metadata": document.metadata, "reading": reading}
    return ExportEntry(document.id, document.text, mentions, rejections, document.complete, **about)


@given(st.lists(documents(), min_size=1, max_size=3, unique_by=lambda each: each.id))
def test_export_then_import_is_lossless_in_the_native_format(tmp_path_factory, originals):
    path = tmp_path_factory.mktemp("native")
    write(path, Format.NATIVE, *map(as_entry, originals))

    found, report = corpus((path / "data.jsonl").read_bytes(), "data.jsonl")

    assert (found, report.problems) == (originals, [])


@given(documents().filter(lambda each: each.annotations))
def test_offsets_hold_in_pubtator_and_bioc_whatever_the_text(tmp_path_factory, document):
    path = tmp_path_factory.mktemp("marked")
    kept = [each for each in document.annotations if each.segments and each.answered]
    write(path, Format.PUBTATOR, as_entry(document))
    write(path, Format.BIOC, as_entry(document))

    [article], report = corpus((path / "data.pubtator").read_bytes(), "data.pubtator")
    [passage] = biocxml.loads((path / "data.xml").read_text(encoding="utf-8")).documents[0].passages

    assert report.problems == []
    assert [(each.segments, each.codes) for each in article.annotations or ()] == [
        ((extent(each.segments),), each.codes) for each in kept
    ]
    assert [tuple((at.offset, at.end) for at in each.locations) for each in passage.annotations] == [
        each.segments for each in kept
    ]
    for text in (article.text, passage.text):
        assert all(new in (old, " ") for old, new in zip(document.text, text, strict=True))


def test_bioc_reads_pubtator_and_what_was_left_out_is_counted(tmp_path):
    text = "Muscle and joint pain.\r\nSo it goes. No rash, no luck."
    mentions = [
        item(text, (0, 6), (17, 21), codes=("S:8", "S:7")),
        item(text, (39, 43), codes=(), denied=True),
        item(text, (48, 52), codes=(), answer=AnswerKind.NO_ANSWER),
        item(text),
    ]
    rejected = [item(text, (24, 26), codes=None)]

    left_out = write(
        tmp_path,
        Format.PUBTATOR,
        entry(text, *mentions, id="a b", rejections=rejected),
        ExportEntry("2", "Unread."),
    )

    [article] = pubtator.loads((tmp_path / "data.pubtator").read_text())
    assert [(each.text, each.type) for each in article.annotations] == [
        ("Muscle and joint pain", "Mention"),
        ("rash", "DeniedMention"),
    ]
    assert [article.text[each.start : each.end] for each in article.annotations] == [
        "Muscle and joint pain",
        "rash",
    ]
    assert article.pmid == "a%20b"
    assert list(left_out.values()) == [1] * 7
