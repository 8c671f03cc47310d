"""One document whose tables are small enough to work out on paper."""

from pipeline.documents import Annotation
from pipeline.layers.refusal import conditions_met
from pipeline.layers.vocabulary_check import check
from pipeline.layers.voting import tally
from pipeline.measure.census import CensusTaker
from pipeline.measure.row_tags import Case, GroundTruth, tag_document
from pipeline.records import Answer, AnswerKind, AnswerSource, Mention, MenuLine, Record
from pipeline.verdicts import Judgement, JudgeOutcome, Vote, VoteKind
from pipeline.vocabulary import Vocabulary
from tests.fakes import SYMPTOMS

VOCABULARY = Vocabulary(SYMPTOMS)
TEXT = "Nausea, woozy, a foggy head and a sore knee since the tablets. Also itchy and sluggish."
MENU = tuple(MenuLine(each.code, each.name, each.name, 0.9) for each in SYMPTOMS[1:6])


def place(words):
    start = TEXT.find(words)
    return ((start, start + len(words)),) if start >= 0 else ()


def record(words, code, votes="", judge="not_run", readers=("model",), source=AnswerSource.MODEL, **more):
    """Each digit of `votes` is a vote for that concept."""
    mention = Mention(place(words), words, frozenset(readers))
    answer = Answer(AnswerKind.CONCEPT, source, code)
    if votes:
        more["voting"] = tally(answer, tuple(Vote(VoteKind.CONCEPT, f"S:{n}", by="model") for n in votes))
    verdicts = {"check": check(mention, answer, VOCABULARY), "judgement": Judgement(JudgeOutcome(judge))}
    return Record(mention, MENU, answer, **verdicts | more)


_CODES = {"Nausea": 5, "woozy": 1, "foggy head": 2, "sore knee": 9, "itchy": 6, "sluggish": 3}
GOLD = tuple(Annotation(place(words), (f"S:{n}",)) for words, n in _CODES.items())
RECORDS = (
    record("Nausea", "S:5", "555", "right", ("model", "lexicon"), AnswerSource.EXACT_NAME),  # right
    record("woozy", "S:2", "112", "wrong"),  # lost at the pick
    record("foggy", "S:2", "222", "right", source=AnswerSource.EXACT_NAME),  # boundary off
    record("sore knee", "S:4", "441", "not_on_menu"),  # lost at the menu
    record("the tablets", "S:3", "333", "not_a_mention"),  # no mention
    record("sluggish", "S:3", "331", "right", ("second",)),  # right
)


def case(each, **more):
    return Case(each, each.answer.code, conditions_met(each), **more)


def census(records=RECORDS, gold=GOLD, independent=True):
    cases = [each if isinstance(each, Case) else case(each) for each in records]
    seen, taker = tag_document(cases, gold and GroundTruth(gold, independent), VOCABULARY), CensusTaker()
    for row in (*seen.records, *seen.missed):
        taker.add(row.tags)
    return taker.census()


def values(figures, names):
    return [(figure := getattr(figures, name)) and figure.value for name in names.split()]
