import json
from dataclasses import replace

from pipeline.config import Example, ExampleMention, ModelSpec
from pipeline.context import Context
from pipeline.documents import Document, Status
from pipeline.formats.writers.registry import Format
from pipeline.linking.model_pick import ask_model
from pipeline.llm import prompts
from pipeline.llm.chat import Purpose, Reply
from pipeline.readers import model
from pipeline.records import Mention, MenuLine
from pipeline.vocabulary import Vocabulary
from tests.fakes import SYMPTOMS
from tests.pipeline.formats.writers.writing import CONFIG, MENU, entry, item, rows, write

TEXT = "No pain at rest; pain on walking. Muscle and joint pain. Then a rash."
MENTIONS = (
    item(TEXT, (3, 7), codes=("S:7",), denied=True),
    item(TEXT, (17, 21), codes=("S:7",)),
    item(TEXT, (34, 40), (51, 55), codes=("S:8",)),
    item(TEXT, (45, 55), codes=("S:9",)),
    item(TEXT, (64, 68), codes=("S:6",)),
)
PARTLY_COMPLETE = entry(TEXT, *MENTIONS, complete=((0, 57),))


class Parrot:
    """A model that has learned exported pairs by heart, and knows no other prompt."""

    def __init__(self, pairs):
        self.replies = {json.dumps(row["messages"][:-1]): row["messages"][-1]["content"] for row in pairs}

    def chat(self, request):
        prompt = [{"role": each.role, "content": each.content} for each in request.messages]
        return Reply(content=self.replies[json.dumps(prompt)])


def taught(path, text):
    config = replace(CONFIG, reader=ModelSpec("parrot"))
    return Context(Document("1", text), config, Vocabulary(SYMPTOMS), None, chat=Parrot(rows(path)))


def test_a_model_that_learns_the_quote_pairs_makes_the_pipeline_find_the_mentions(tmp_path):
    left_out = write(tmp_path, Format.CHAT_QUOTE, PARTLY_COMPLETE)
    context = taught(tmp_path, TEXT[:57])

    found = model.read(context, ()).mentions

    assert [(each.segments, each.denied) for each in found] == [(m.segments, m.denied) for m in MENTIONS[:4]]
    assert left_out["Mentions outside text marked complete, left out"] == 1


def test_a_model_that_learns_the_pick_pairs_makes_the_pipeline_choose_as_people_did(tmp_path):
    write(tmp_path, Format.CHAT_PICK, PARTLY_COMPLETE)
    context, menu = taught(tmp_path, TEXT), tuple(MenuLine(*line) for line in MENU)

    answers = [
        ask_model(context, Mention(each.segments, each.quote, frozenset(), each.denied), menu, Purpose.PICK)
        for each in MENTIONS
    ]

    assert [each.code or each.kind for each in answers] == ["S:7", "S:7", "S:8", "none_on_menu", "S:6"]


def test_a_quote_reply_is_spelled_as_the_prompts_worked_examples_are(tmp_path):
    write(tmp_path, Format.CHAT_QUOTE, entry(TEXT, *MENTIONS[:2], complete=((0, 34),)))
    example = Example(
        TEXT[:33], (ExampleMention("pain", "No", True), ExampleMention("pain", "pain at rest;"))
    )

    shown = prompts.render(CONFIG.prompts, "read", config=replace(CONFIG, examples=(example,)), passage="")

    assert [each["content"] for each in rows(tmp_path)[0]["messages"][1:]] == [m.content for m in shown[1:3]]


def test_bio_tags_only_complete_text(tmp_path):
    left_out = write(tmp_path, Format.BIO, PARTLY_COMPLETE)

    first, second = rows(tmp_path)
    assert first["tokens"][:3] == ["No", "pain", "at"]
    assert (first["ner_tags"][:3], first["denied"][:3]) == (["O", "B-MENTION", "O"], [False, True, False])
    assert second["ner_tags"] == ["B-MENTION", "I-MENTION", "I-MENTION", "I-MENTION", "O"]
    assert (second["offsets"][0], second["codes"][0]) == ([34, 40], ["S:8", "S:9"])
    assert list(left_out.values()) == [1, 1]


def test_bio_cuts_tokens_at_a_mention_and_never_a_mention_at_a_sentence(tmp_path):
    text = "Nonstop. Ache\nagain. Hot flush."
    mentions = item(text, (3, 7)), item(text, (9, 19)), item(text, (21, 30))

    write(tmp_path, Format.BIO, entry(text, *mentions, complete=((0, 25),)))

    assert [(row["tokens"], [tag[0] for tag in row["ner_tags"]]) for row in rows(tmp_path)] == [
        (["Non", "stop", "."], ["O", "B", "O"]),
        (["Ache", "again", "."], ["B", "I", "O"]),
    ]


def test_preferences_set_the_persons_reply_against_the_models_where_they_differ(tmp_path):
    text = "Foggy, sleepy and odd."
    mentions = item(text, (0, 5), codes=("S:2",)), item(text, (7, 13), codes=("S:3", "S:1"))
    rejections = [item(text, (18, 21), codes=None)]

    left_out = write(
        tmp_path, Format.PREFERENCES, entry(text, *mentions, rejections=rejections, complete=((0, 22),))
    )

    pick, quote = (
        [json.loads(row[side][0]["content"]) for side in ("chosen", "rejected")] for row in rows(tmp_path)
    )
    assert pick == [{"line": "B"}, {"line": "A"}]
    assert [[each["quote"] for each in side["mentions"]] for side in quote] == [
        ["Foggy", "sleepy"],
        ["Foggy", "sleepy", "odd"],
    ]
    assert left_out == {"Prompts to which the run's reply stood, left out": 1}


def test_triplets_take_wrong_lines_as_negatives_and_nothing_held(tmp_path):
    text = "Foggy, odd, tired and sick."
    mentions = [
        item(text, (0, 5), codes=("S:2",), proposed="S:8"),
        item(text, (7, 10), codes=()),
        item(text, (12, 17), status=Status.HELD),
        item(text, (22, 26), proposed=""),
    ]

    left_out = write(tmp_path, Format.TRIPLETS, entry(text, *mentions))

    assert rows(tmp_path) == [
        {"anchor": "Foggy", "positive": "Confusion", "negative": name}
        for name in ("Myalgia", "Drowsiness", "Lethargy", "Headache", "Nausea")
    ]
    assert list(left_out.values()) == [1, 1, 1]
