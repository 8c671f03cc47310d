import pytest
from django.core.exceptions import PermissionDenied

from reviewapp.coding import services
from reviewapp.errors import UserError
from reviewapp.reports.services import add_synonym, remove_synonym
from reviewapp.vocabularies.search import MatchKind, search


def test_a_synonym_takes_effect_in_the_next_run_and_is_frozen_with_it(go, project, lead, work):
    earlier = go()
    synonym = add_synonym(user=lead, project=project, words="Woozy", code="S:3")
    later = go()
    remove_synonym(user=lead, synonym=synonym)
    repeats = [services.repeat(user=lead, run=run, most=1)[0] for run in (earlier, later)]
    work()
    fields = ("readers", "source", "check_outcome", "shipped")
    got = [run.records.values_list(*fields).get(quote="woozy") for run in (earlier, later, *repeats)]
    assert (
        got == [(["model"], "model", "band", False), (["lexicon", "model"], "exact_name", "accept", True)] * 2
    )
    assert later.records.values_list("code", "line").get(quote="woozy") == ("S:3", 1)


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        (" ", "S:1", "needs words"),
        ("x" * 201, "S:1", "up to 200"),
        ("hazy", "S:99", "no current concept"),
        ("hazy", "S:13", "no current concept"),
        ("SLEEPY", "S:1", "already a name"),
        ("WOOZY", "S:2", "already a local synonym"),
    ],
)
def test_a_synonym_that_cannot_work_is_refused(project, vocabulary, lead, words, code, message):
    add_synonym(user=lead, project=project, words="woozy", code="S:1")
    with pytest.raises(UserError, match=message):
        add_synonym(user=lead, project=project, words=words, code=code)


def test_search_knows_a_synonym_at_once_and_only_inside_the_branches(project, vocabulary, lead):
    add_synonym(user=lead, project=project, words="Can’t think", code="S:3")

    def worded(query, branches=()):
        hits = search(vocabulary, query, branches).hits
        return [(hit.code, hit.match) for hit in hits if hit.matched == "Can’t think"]

    assert worded("can't THINK") == [("S:3", MatchKind.EXACT)]
    assert worded("can't th") == [("S:3", MatchKind.WORDS)]
    assert worded("can't think", ["S:5"]) == []


def test_only_a_lead_adds_synonyms(project, vocabulary, annotator):
    with pytest.raises(PermissionDenied):
        add_synonym(user=annotator, project=project, words="woozy", code="S:1")
