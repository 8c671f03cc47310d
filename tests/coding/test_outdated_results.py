"""The desk, audits and exports on a run from before the current release."""

import re
from dataclasses import replace

import pytest

from pipeline.formats.writers.registry import Format
from pipeline.verdicts import Judgement, JudgeOutcome
from reviewapp.audits import blind_view
from reviewapp.coding import rereading
from reviewapp.exports.options import Content
from reviewapp.exports.summary import summary
from tests.certificates.scene import answer_all, audited, sixty_records, start
from tests.coding.test_outdated_runs import allow, move, retired_for
from tests.desk.drivers import Caller
from tests.exports.reading import export
from tests.learning.scene import active
from tests.review import scene

pytestmark = pytest.mark.usefixtures("vocabulary")


def menu(person):
    return re.findall(r'data-code="([^"]+)"', person.reply["html"])


def test_a_held_record_leads_with_the_replacement_of_its_retired_code(project, lead, corpus):
    [record] = scene.run(corpus, lead, "So [sleepy].")
    move(project, {"S:1": retired_for("S:7"), "S:3": None})

    person = Caller(project, lead).show()

    assert menu(person) == ["S:7", "S:2", "S:4", "S:5"]
    assert "Drowsiness S:1 is retired in Symptoms 1. Replaced by: Pain." in person.words
    person.decide(*person.state["focus"]["codes"])
    assert scene.current(record.document) == [("sleepy", ("S:7",), "reviewed")]


@pytest.mark.parametrize(
    ("fate", "first"),
    [
        (retired_for("S:7", "S:8"), "S:7"),
        (retired_for("M:1"), "S:2"),
        ({"parents": ()}, "S:2"),
        (None, "S:2"),
    ],
)
def test_without_one_replacement_enter_has_nothing_to_accept(project, lead, corpus, fate, first):
    scene.run(corpus, lead, "So [sleepy].")
    allow(lead, project, "S:0")
    move(project, {"S:1": fate})

    person = Caller(project, lead).show()

    assert (person.state["focus"]["codes"], menu(person)[0]) == ([], first)
    assert {"S:1", "M:1"}.isdisjoint(menu(person))


def test_the_judges_line_follows_its_concept_up_the_menu(project, lead, corpus):
    document, [record] = scene.marked(corpus, "So [sleepy].")
    judged = replace(record, judgement=Judgement(JudgeOutcome.WRONG, line=4))
    scene.rerun(corpus, lead, {document: [judged]})
    move(project, {"S:2": None})

    assert "Prefers line 3, Headache" in Caller(project, lead).show().words


def test_an_export_says_how_many_of_its_mentions_have_a_retired_code(project, lead, corpus):
    _, decided, current = scene.run(corpus, lead, "So {sleepy}, [dozy] and [sick].")
    scene.decide(lead, decided, "S:1", "S:2")
    scene.decide(lead, current, "S:5")
    assert export(lead).manifest["counts"]["retired"] == 0
    move(project, {"S:1": retired_for("S:3")})

    cautions = summary(export(lead, content=Content.RECORDS).manifest)["cautions"]

    assert "Mentions whose code is retired, lost or outside the project's branches: 2." in cautions


def test_a_lost_branch_does_not_stop_an_export_of_prompts(project, lead, corpus):
    scene.decide(lead, scene.run(corpus, lead, "An [ache].")[0], "S:1")
    allow(lead, project, "S:7")
    move(project, {"S:7": None})

    assert export(lead, format=Format.CHAT_PICK).manifest["prompts"]["entity"] == project.entity


def test_an_open_audit_judges_its_run_under_the_runs_own_release(project, lead, corpus):
    audit = start(lead, sixty_records(corpus, lead))
    release = move(project, {"S:1": None})

    assert "S:1" in [line.code for line in blind_view.menu(audit.draws.first(), release)]
    answer_all(lead, audit, "S:1")
    assert not audit.draws.exclude(right=True).exists()


def test_a_reread_under_a_new_release_gives_up_no_certificate_unasked(project, lead, corpus, work):
    audited(lead, run := sixty_records(corpus, lead), "S:1")
    move(project, {})

    again = rereading.reread(user=lead, run=run)
    work()

    again.handover.refresh_from_db()
    assert active(corpus) == run
    assert "export first" in again.handover.error
    assert (again.rule, "could not keep the shipping rule" in again.rule_notice) == ("corroborated", True)
