import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from pipeline.config import Mode
from reviewapp.projects.models import Document
from reviewapp.runs.models import Run
from reviewapp.vocabularies.models import VectorSet


def holdback(*arguments):
    call_command(*map(str, arguments), stdout=(out := StringIO()))
    return out.getvalue()


def failure(*arguments):
    with pytest.raises(CommandError):
        call_command(*map(str, arguments), stdout=(out := StringIO()))
    return "\n".join(line for line in out.getvalue().splitlines() if line.startswith("FINDING"))


def test_the_report_is_printed_as_json(worked):
    report = json.loads(holdback("report", "--against", 1))
    rules = {each["rule"]: each["outcome"] for each in report["dial"]}
    assert (rules["judge"]["yield"]["value"], rules["judge"]["review_seconds"]) == (2 / 6, None)
    assert (report["funnel"]["lost"]["menu"]["value"], report["comparison"]["difference"]) == (1, 0)


@pytest.mark.parametrize(("option", "message"), [("--run", "has no run 9"), ("--project", "no project “9”")])
def test_a_run_that_does_not_exist_is_named(worked, option, message):
    with pytest.raises(CommandError, match=message):
        holdback("report", option, 9)


def test_crosscheck_passes_a_sound_study(go, project):
    project.second_model, project.guidelines = "second", "Quote <little>.\nMind {{ this }}."
    project.save()
    project.examples.create(text="Bad hiccups.", mentions=[{"spans": [[4, 11]], "denied": False}])
    go(mode=Mode.STUDY)
    remarks = json.loads(holdback("crosscheck", "--json"))["remarks"]
    assert {each["level"] for each in remarks} == {"passed"}
    assert {"Stored calls", "Encoder", "Gold codes", "Prompts"} <= {each["subject"] for each in remarks}


def resend(run, change):
    call = run.calls.filter(purpose="read").first()
    change(call.sent)
    call.save()


def drop_the_task(run):
    run.configuration["prompts"]["judge"] = run.configuration["prompts"]["judge"].replace(
        "linking.task(config)", "''"
    )
    run.save()


DEFECTS = {
    'went to "other", where the run declares reader': lambda run: resend(
        run, lambda sent: sent.update(model="other")
    ),
    'went to "smaller"': lambda run: run.calls.update(received='{"model":"smaller","done":true}'),
    "another digest": lambda run: run.calls.filter(purpose="judge").update(digest="newer"),
    "other than the frozen": lambda run: resend(
        run, lambda sent: sent["messages"][0].update(content="Find drugs.")
    ),
    "temperature 1.0": lambda run: resend(run, lambda sent: sent["options"].update(temperature=1)),
    "context of 512": lambda run: resend(run, lambda sent: sent["options"].update(num_ctx=512)),
    "judge prompt leaves out what to look for": drop_the_task,
    "not at their place": lambda run: Document.objects.filter(key="a").update(text="Quite another text."),
    "lacks 1 of 1": lambda run: Document.objects.update(gold=[{"spans": [[0, 2]], "codes": ["X:1"]}]),
    "declares 384 dimensions": lambda run: VectorSet.objects.update(dimension=384),
    "Declared as development": lambda run: Run.objects.update(split="development"),
}


@pytest.mark.parametrize("finding", DEFECTS)
def test_crosscheck_fails_on_a_planted_defect(go, finding):
    DEFECTS[finding](go())
    assert finding in failure("crosscheck")


def test_stagecheck_fails_once_a_shipped_code_is_overwritten(worked):
    assert "FINDING" not in holdback("stagecheck")
    worked.records.filter(quote="Nausea").update(code="S:1")
    assert "belongs to another answer" in failure("stagecheck")


def test_gatecheck_takes_a_run(worked):
    assert "17% are an exact name" in holdback("gatecheck")


def test_gatecheck_on_files_needs_no_database_and_fails_on_a_gazetteer(tmp_path):
    corpus, places = tmp_path / "news.jsonl", tmp_path / "places.jsonl"
    corpus.write_text(
        json.dumps({"id": "1", "text": "In Perth.", "mentions": [{"spans": [[3, 8]], "codes": ["AU"]}]})
    )
    places.write_text('{"code": "AU", "name": "Perth"}\n')
    assert "Suggested guideline lines" in holdback("gatecheck", corpus, "--vocabulary", places)
    places.write_text('{"code": "AU", "name": "Perth"}\n{"code": "GB", "name": "Perth"}\n')
    assert "misleading" in failure("gatecheck", corpus, "--vocabulary", places)
    with pytest.raises(CommandError, match="both a corpus and --vocabulary"):
        holdback("gatecheck", corpus)
