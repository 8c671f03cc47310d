import pytest
from axe_playwright_python.sync_playwright import Axe

from pipeline.verdicts import Judgement, JudgeOutcome, Vote, VoteKind, Voting, VotingOutcome
from reviewapp.review import assignments
from tests import builders
from tests.fakes import SYMPTOMS
from tests.review.scene import SHIPS, decide, rerun


@pytest.fixture
def busy_document(project, corpus, lead, annotator, teammate, vocabulary):
    """One mention in each state, and a held one with every kind of evidence."""
    document = builders.document(
        corpus, text := "Foggy, foggy, foggy, sick, rash, cold. " + "And so on. " * 80
    )
    verdicts = {
        "menu": SYMPTOMS[1:13],
        "voting": Voting(
            VotingOutcome.MAJORITY, tuple(Vote(VoteKind.CONCEPT, f"S:{n}", by="model") for n in (1, 1, 11))
        ),
        "judgement": Judgement(JudgeOutcome.WRONG, 2, "The writer describes muddled thinking. " * 4),
    }
    held = [
        builders.record(text, span, **verdicts) for span in [(0, 5), (7, 12), (14, 19), (21, 25), (27, 31)]
    ]
    rows = rerun(corpus, lead, {document: [*held, builders.record(text, (33, 37), check=SHIPS)]})
    decide(lead, rows[2], "S:2")
    decide(lead, rows[3], to=[])
    assignments.set_second_share(user=lead, project=project, share=100)
    decide(annotator, rows[4], "S:6")
    decide(teammate, rows[4], "S:7")
    return document


def test_a_record_is_wholly_visible_without_scrolling(busy_document, lead, open_desk):
    overflows = "all => all.filter((e) => e.scrollHeight > e.clientHeight + 1).map((e) => e.id || e.tagName)"
    panels = "html, #bench, #evidence, #lines, #concept, .repeat-list"
    desk = open_desk(lead)
    assert desk.page.eval_on_selector_all(panels, overflows) == []
    desk.visit(f"documents/{busy_document.pk}/")
    assert desk.page.eval_on_selector_all(panels, overflows) == []


def test_axe_finds_nothing_serious_in_light_or_dark(busy_document, lead, open_desk):
    desk, axe, findings = open_desk(lead), Axe(), []
    for path, keys in [
        ("", []),
        ("", ["r"]),
        ("", ["?"]),
        ("?show=adjudication", []),
        ("?text=nothing", []),
        (f"documents/{busy_document.pk}/", ["e", "d"]),
        ("records/", []),
        ("documents/", []),
        ("history/", []),
        ("team/", []),
    ]:
        desk.visit(path).press(*keys)
        if keys == ["r"]:
            assert desk.page.is_visible("#preview"), (desk.text("#said"), desk.text("#problem"))
        # Only the colours differ in the dark.
        for scheme, options in (("light", {}), ("dark", {"runOnly": ["color-contrast"]})):
            desk.page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
            for found in axe.run(desk.page, options={"resultTypes": ["violations"], **options}).response[
                "violations"
            ]:
                if found["impact"] in ("serious", "critical"):
                    findings.append((path, keys, scheme, found["id"], found["nodes"][0]["html"]))
    assert findings == []
