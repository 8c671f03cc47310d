"""Downloaded exports, read by the libraries that data scientists use."""

import json

import pytest

from pipeline.formats.writers.registry import Format
from pipeline.formats.writers.splits import SplitShares
from reviewapp.exports.options import Content
from tests import builders
from tests.exports.reading import export, mark_complete, unzipped
from tests.review import scene

LOADABLE = [each for each in Format if each.about.loads_in_datasets]


@pytest.fixture
def load(tmp_path, monkeypatch):
    import datasets

    # Otherwise each load reports itself to the hub.
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)
    return lambda row, *config: datasets.load_dataset(
        str(unzipped(row, tmp_path)), *config, cache_dir=tmp_path / "cache"
    )


@pytest.fixture
def reviewed(vocabulary, corpus, lead, annotator):
    # First a document with nothing in it: a loader that guessed types from it would fail on the rest.
    corpus.documents.create(key="007", text="NA")
    texts = [
        "I feel [foggy] and [odd]. A {rash} too. 💊",
        "So [worn out].",
        "My [head pounds].",
        "I feel [queasy].",
    ]
    foggy, odd, _, *others = scene.run(corpus, lead, *texts)
    scene.decide(annotator, foggy, "S:2", shown={"menu": [["S:1", "Drowsiness"]], "judge_line": None})
    scene.decide(annotator, odd, to=[])
    mark_complete(annotator, foggy.document)
    for record, code in zip(others, ("S:3", "S:4", "S:5"), strict=True):
        scene.decide(annotator, record, code)
    corpus.documents.filter(pk=foggy.document_id).update(metadata={"site": "north"})


@pytest.mark.parametrize("kind", LOADABLE)
def test_datasets_loads_the_folder_as_it_is(reviewed, lead, load, kind):
    row = export(lead, content=Content.RECORDS, format=kind)

    assert len(load(row)["train"].to_list()) == row.data_files[0]["rows"] > 0


def test_datasets_keeps_nested_fields_and_finds_the_splits(reviewed, corpus, lead, load):
    for number in range(30):
        builders.document(corpus, f"Post {number}.")

    data = load(export(lead, content=Content.RECORDS, split=SplitShares(30, 30)))

    rows = {row["id"]: row for split in data.values() for row in split}
    assert (set(data), len(rows)) == ({"train", "validation", "test"}, 35)
    assert (rows["007"]["mentions"], rows["post-2"]["metadata"]) == (None, {"site": "north"})
    mention = rows["post-2"]["mentions"][0]
    assert (mention["spans"], mention["codes"], mention["menu"][0]["code"]) == ([[7, 12]], ["S:2"], "S:1")
    assert mention["verdicts"]["check"]["outcome"] == "band"
    assert mention["decision"]["shown"]["menu"] == [["S:1", "Drowsiness"]]


@pytest.mark.parametrize("kind", [Format.CSV, Format.PARQUET])
def test_ids_and_words_that_look_like_numbers_or_gaps_stay_text(reviewed, lead, load, kind):
    first = load(export(lead, content=Content.RECORDS, format=kind), "documents")["train"][0]

    assert (first["document"], first["text"], first["reading"]) == ("007", "NA", "not_read")


def test_chat_pairs_hold_the_projects_prompt(reviewed, project, lead, load):
    messages = load(export(lead, format=Format.CHAT_PICK))["train"][0]["messages"]

    assert [each["role"] for each in messages] == ["system", "user", "assistant"]
    assert project.entity in messages[0]["content"]
    assert f"{json.loads(messages[2]['content'])['line']}. Confusion" in messages[1]["content"]


def test_sentence_transformers_learns_from_the_triplets(reviewed, lead, load, tmp_path):
    import torch
    from sentence_transformers import (
        SentenceTransformer,
        SentenceTransformerTrainer,
        SentenceTransformerTrainingArguments,
    )
    from sentence_transformers.sentence_transformer.losses import MultipleNegativesRankingLoss
    from sentence_transformers.sentence_transformer.modules import StaticEmbedding
    from tokenizers import Tokenizer, models, pre_tokenizers

    triplets = load(export(lead, format=Format.TRIPLETS))["train"]
    words = sorted({word for row in triplets for text in row.values() for word in text.split()})
    tokenizer = Tokenizer(models.WordLevel({word: number for number, word in enumerate(words)}, words[0]))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    torch.manual_seed(0)
    model = SentenceTransformer(modules=[StaticEmbedding(tokenizer, embedding_dim=16)], device="cpu")

    def ranked_right():
        anchors, positives, negatives = (model.encode(list(triplets[name])) for name in triplets.column_names)
        near = model.similarity_pairwise
        return (near(anchors, positives) > near(anchors, negatives)).float().mean().item()

    before = ranked_right()
    arguments = SentenceTransformerTrainingArguments(
        str(tmp_path / "model"),
        max_steps=20,
        learning_rate=0.3,
        save_strategy="no",
        report_to="none",
        use_cpu=True,
    )
    SentenceTransformerTrainer(model, arguments, triplets, loss=MultipleNegativesRankingLoss(model)).train()

    assert before < 0.9 < ranked_right()
