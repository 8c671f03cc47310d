import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from pipeline.config import Config
from pipeline.llm.chat import Reply
from pipeline.llm.prompts import current_prompts
from pipeline.measure.consistency import estimate, tables
from pipeline.measure.consistency.asking import Examination, Turn
from pipeline.measure.consistency.design import Design, PromptPair, Text, offered_pairs
from pipeline.measure.consistency.figures import CellReplies, ItemStability, figures, items_of, rate
from pipeline.measure.consistency.key import read_key
from pipeline.measure.consistency.marking import marked
from pipeline.measure.consistency.results import CellResult
from tests.consistency.models import POST, Lister
from tests.scripted import JUDGE, READER, quotes

TEXT = Text("post", POST)


def design(**changes):
    pairs = (offered_pairs()["soft"],)
    usual = {"texts": (TEXT,), "models": (READER,), "pairs": pairs, "temperatures": (0.4,), "trials": 3}
    return Design("symptoms", **usual | changes)


class Listening:
    def __init__(self, script):
        self.script, self.requests = script, []

    def reply(self, turn, request):
        self.requests.append(request)
        return self.script.chat(request)

    def expect(self, calls):
        self.total = len(self.requests) + calls


def examined(script, concepts=None, **changes):
    planned, source = design(**changes), Listening(script)
    evidence = {text: Examination(planned, planned.cells[0], text).run(source) for text in planned.texts}
    return CellResult(planned, 1, planned.cells[0], evidence, concepts), source


def four(found):
    rates = found.miss_rate, found.repudiation, found.ambivalence
    return (found.items, *(each and pytest.approx(each.value) for each in rates))


def test_ten_identical_trials_miss_nothing():
    result, _ = examined(Lister([["rash", "nausea"]]), trials=10)
    assert four(result.raw) == (2, 0, 0, 0)


def test_ten_trials_with_one_different_item_each_miss_ninety_percent():
    result, _ = examined(Lister([[f"item {n}"] for n in range(10)]), trials=10)
    assert four(result.raw) == (10, 0.9, 0, 1)


def test_an_item_is_lower_cased_and_counts_once_a_trial():
    result, _ = examined(Lister([["Rash", "RASH ", "rash", " "], ["rash"], ["nausea"]], deny={"nausea"}))
    assert four(result.raw) == (2, 3 / 6, 3 / 6, 1)


def test_with_no_items_the_rates_are_undefined():
    result, _ = examined(Lister([[]]))
    assert (four(result.raw), result.malformed) == ((0, None, None, None), 0)
    assert "| 0 | undefined | undefined | undefined |" in tables.as_markdown(result.design, [result])


@pytest.mark.parametrize("broken", ['["rash", ', "", "{}", "null", "[1]", '"rash"'])
def test_a_malformed_survey_is_not_an_empty_list(broken):
    result, _ = examined(Lister([["rash"], broken, ["rash"]]))
    assert (four(result.raw), result.raw.miss_rate.of, result.malformed_surveys) == ((1, 0, 0, 0), 2, 1)


@pytest.mark.parametrize("broken", ['"false"', '"true"', "{}", "0", "1", "", "yes"])
def test_a_malformed_answer_is_neither_yes_nor_no(broken):
    replies = iter(["false", broken, "true"])
    result, _ = examined(Lister([["rash"]], presence=lambda item: next(replies)))
    assert (result.raw.repudiation.count, result.raw.repudiation.of, result.malformed_answers) == (1, 2, 1)

    result, _ = examined(Lister([["rash"]], presence=lambda item: broken))
    assert four(result.raw) == (1, 0, None, None)
    assert result.rows[0].item.standing is ItemStability.UNANSWERED


def test_a_missed_item_is_ambivalent_even_if_every_answer_about_it_is_malformed():
    script = Lister([["rash", "nausea"], ["rash"]], presence=lambda item: item == "rash" or "{")
    assert four(examined(script, trials=2)[0].raw) == (2, 1 / 4, 0, 1 / 2)


def test_a_model_that_lists_nothing_but_new_junk_reaches_the_ceiling_on_calls_and_no_more():
    junk = Lister([[f"junk {trial} {n}" for n in range(4)] for trial in range(3)])
    result, source = examined(junk, most_items=4, decoys=("gout",))
    assert (len(source.requests), result.full_lists) == (estimate.most_calls(result.design), 3)

    result, source = examined(Lister([[f"junk {n}" for n in range(5)]]), most_items=4)
    assert (len(source.requests), result.malformed_surveys) == (3, 3)


@st.composite
def evidences(draw):
    trials, names = draw(st.integers(1, 8)), st.sampled_from(["a", "b", "rash", "rashes", "x y", "x-y"])
    surveys = draw(st.lists(st.lists(names, unique=True), min_size=trials, max_size=trials))
    answers = st.lists(st.booleans(), min_size=trials, max_size=trials)
    return CellReplies(surveys, {name: draw(answers) for name in sorted(set().union(*surveys))})


@given(evidences())
def test_the_figures_are_the_articles_formulas(evidence):
    u, t, found = len(evidence.answers), len(evidence.surveys), figures(items_of(evidence))
    if not u:
        assert four(found) == (0, None, None, None)
        return
    listings = sum(map(len, evidence.surveys))
    noes = sum(said.count(False) for said in evidence.answers.values())
    perfect = [
        n for n, said in evidence.answers.items() if all(said) and all(n in s for s in evidence.surveys)
    ]
    assert four(found) == (u, (u * t - listings) / (u * t), noes / (u * t), (u - len(perfect)) / u)
    assert found.miss_rate.count * t <= found.miss_rate.of * (t - 1)
    assert found.ambivalence.value >= max(found.miss_rate.value, found.repudiation.value)


@given(evidences(), st.randoms(use_true_random=False))
def test_neither_the_order_of_trials_nor_malformed_replies_change_a_figure(evidence, random):
    def spoiled(replies):
        return random.sample([*replies, None, None], len(replies) + 2)

    other = CellReplies(spoiled(evidence.surveys), {n: spoiled(said) for n, said in evidence.answers.items()})
    assert figures(items_of(other)) == figures(items_of(evidence))


@given(evidences())
def test_merging_adds_no_item_and_no_miss(evidence):
    result = CellResult(design(), 1, design().cells[0], {TEXT: evidence})
    assert result.by_spelling.items <= result.raw.items
    if result.raw.items:
        assert result.by_spelling.miss_rate.count <= result.raw.miss_rate.count


@given(st.lists(st.integers(0, 10), min_size=1))
def test_an_interval_holds_its_figure(counts):
    found = rate((count, 10) for count in counts)
    assert 0 <= found.low <= found.value <= found.high <= 1
    assert found.low < found.high


@pytest.mark.parametrize(
    ("units", "count", "of"),
    [([(0, 10)] * 12, 0, 12), ([(10, 10)] * 3 + [(0, 10)] * 9, 3, 12), ([(2, 10)] * 12, 24, 120)],
)
def test_trials_count_as_evidence_only_where_they_vary_within_items(units, count, of):
    found, wilson = rate(units), binomtest(count, of).proportion_ci(method="wilson")
    assert (found.low, found.high) == pytest.approx(tuple(wilson), abs=1e-6)


def test_decoys_expose_a_model_that_always_says_yes():
    agreeable, _ = examined(Lister([["rash"]]), decoys=("gout", "nausea"))
    careful, _ = examined(Lister([["rash"]], deny={"gout"}), decoys=("gout", "nausea"))
    assert four(agreeable.raw) == four(careful.raw) == (1, 0, 0, 0)
    assert (agreeable.decoys_accepted.count, agreeable.decoys_accepted.of, agreeable.credulous) == (
        3,
        3,
        True,
    )
    assert (careful.decoys_accepted.value, careful.credulous) == (0, False)


def test_variants_and_concepts_merge_beside_the_raw_figures():
    concepts = dict.fromkeys(("headache", "headaches", "head pain"), ("S:4", "Headache"))
    script = Lister([["headache"], ["headache", "headaches"], ["head pain"]], deny={"headaches"})
    result, _ = examined(script, concepts)
    assert four(result.raw) == (3, 5 / 9, 3 / 9, 1)
    assert four(result.by_spelling) == (2, 3 / 6, 0, 1)
    assert four(result.by_concept) == (1, 0, 0, 0)
    assert [row.item.name for row in result.rows if not row.in_text] == ["head pain"]


def test_the_same_words_in_two_texts_are_two_items():
    script = Lister([["rash"], ["rash"], ["rash"], ["rash"], [], []])
    result, _ = examined(script, texts=(TEXT, Text("other", "A rash.")))
    assert four(result.raw) == (2, 2 / 6, 0, 0.5)


def test_the_key_allows_alternatives_and_optional_items():
    key = read_key("Headache | head pain\r\n\n rash\n? nausea\n")
    result, _ = examined(Lister([["headaches", "rash"], ["head pain", "nausea"], ["tablets"]]), key=key)
    assert (result.recall.count, result.recall.of) == (3, 6)
    assert (result.precision.count, result.precision.of) == (4, 5)


def test_prompts_share_the_text_as_their_prefix_and_trials_follow_each_other():
    _, source = examined(Lister([["rash", "nausea"]]))
    prompts = [request.messages[0].content for request in source.requests]
    assert all(prompt.startswith(f"<text>\n{POST}\n</text>") for prompt in prompts)
    assert prompts == [prompts[0]] * 3 + [prompts[3]] * 3 + [prompts[6]] * 3
    assert len({request.seed for request in source.requests}) == source.total == 9
    survey, presence = (source.requests[n].shape.model_json_schema() for n in (0, 3))
    assert (survey["maxItems"], survey["items"]["maxLength"], presence["type"]) == (40, 60, "boolean")

    _, source = examined(Lister([["rash"]]), text_first=False)
    assert all(request.messages[0].content.endswith(f"{POST}\n</text>") for request in source.requests)


def test_text_that_looks_like_a_template_stays_text():
    planned = design(
        texts=(Text("a", "{{ 7*7 }} {item}"),), pairs=(PromptPair("own", "{x}", "{{ 6*7 }} {item}?"),)
    )
    request = Examination(planned, planned.cells[0], planned.texts[0]).request(Turn("{subject}\\1", 0))
    assert request.messages[0].content == "<text>\n{{ 7*7 }} {item}\n</text>\n\n{{ 6*7 }} {subject}\\1?"


def test_the_projects_reader_surveys_with_its_own_prompt_and_reads_again_when_its_list_fills():
    reader = Config("symptoms", "Count rashes.", prompts=current_prompts())
    five = ("headaches", "nausea", "rash", "joint pain", "tablets")
    script = Lister([quotes(*five), quotes(*five, "weeks"), quotes("rash"), "{"])
    result, source = examined(script, pairs=(offered_pairs()["reader"],), reader=reader)
    assert result.evidence[TEXT].surveys == [[*five, "weeks"], ["rash"], None]
    assert "Count rashes." in source.requests[0].messages[0].content


def test_one_models_cells_run_together_text_by_text():
    planned = design(models=(READER, JUDGE), temperatures=(0, 1), texts=(TEXT, Text("b", "b")))
    assert planned.order == [(0, 0), (1, 0), (0, 1), (1, 1), (2, 0), (3, 0), (2, 1), (3, 1)]


def test_the_estimate_follows_the_measured_pace_and_charges_for_putting_the_text_last():
    seconds = iter([4.0, 0.5, 6.0])
    pace = estimate.pace(design(), READER, lambda request: (Reply(reply_tokens=20), next(seconds)))
    first, last = (
        estimate.estimate(design(text_first=order, decoys=("gout",)), {"reader": pace})
        for order in (True, False)
    )
    assert (first.items, first.calls, pace.cached_answer) == (4, 3 * (1 + 4 + 1), 0.5)
    assert last.seconds - first.seconds == pytest.approx(5 * len(POST) * pace.byte_read)


def test_marks_keep_the_text_and_prefer_the_longer_item():
    result, _ = examined(Lister([["pain", "joint pain", "headache", "ash"]]))
    stretches = marked(POST, [row.item for row in result.rows])
    assert "".join(words for words, _ in stretches) == POST
    assert [words for words, item in stretches if item] == ["headaches", "joint pain"]


def test_files_keep_undefined_apart_from_zero_and_formulas_as_text():
    result, _ = examined(Lister([["=1+1"]], presence=lambda item: "{"))
    (item,) = csv.DictReader(io.StringIO(tables.items_csv([result])))
    raw, merged = csv.DictReader(io.StringIO(tables.cells_csv([result])))
    assert (item["item"], item["malformed"], merged["merging"]) == ("'=1+1", "3", "by_spelling")
    assert (raw["miss_rate"], raw["repudiation"]) == ("0.0", "")
    (cell,) = json.loads(tables.as_json(result.design, [result]))["cells"]
    assert (cell["raw"]["repudiation"], cell["evidence"][0]["answers"]) == (None, {"=1+1": [None] * 3})
