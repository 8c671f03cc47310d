"""Two annotators and a lead do anything, in any order, through the endpoints and with the pages' own ids.

For a longer search: `HOLDBACK_TEST_EXAMPLES=500 pytest tests/review/test_any_order.py`.
"""

import os
from uuid import uuid4

import pytest
from django.db import transaction
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from reviewapp.exports.options import Content
from reviewapp.review import assignments, team
from reviewapp.review.models import Decision, Lease, Pending
from tests.exports.reading import export, lines
from tests.review.rules import PICK, Completion, Rules, disputed, sides
from tests.review.scene import run

TEXTS = ("[tummy] [pain], bad [head ache] and {rash} today", "[pain] again")
RECORDS = ((["tummy", "pain", "head ache"], ["rash"]), (["pain"], []))
NEIGHBOURS = (
    ("tummy pain", "tummy", "pain", "pain again"),
    ("head", "ache", "head ache", "bad head ache"),
    ("rash", "rash today"),
)
"""A mention is moved or split among the places of its own line."""
ADDED = ("pain", "tummy pain", "tummy", "head ache", "today", "rash", "again")
REFUSALS = ("reviewed already", "only the lead", "waits for the lead")
"""All that may be refused on a page that is up to date."""

people = st.sampled_from(["annotator", "teammate", "lead"])
documents = st.sampled_from([0, 0, 0, 1])
codes = st.sampled_from([PICK, "S:10"])
numbers = st.integers(0, 5)
spots = st.one_of(st.none(), st.tuples(documents, numbers))
"""The next record at the desk, or one of a document's marks."""


def among(options, number):
    return options[number % len(options)]


class Desks(RuleBasedStateMachine):
    def __init__(self, callers, rows, lead, scientist):
        super().__init__()
        self.callers, self.rows, self.lead, self.scientist = callers, rows, lead, scientist
        self.project = rows[0].corpus.project
        self.rules, self.actions, self.compared, self.changed = [], [], 0, False
        self.savepoint, self.sound = transaction.savepoint(), False

    @initialize(twice=st.sampled_from([True, True, True, False]))
    def set_the_share(self, twice):
        assignments.set_second_share(user=self.lead, project=self.project, share=100 * twice)
        self.rules = [Rules(held, shipped, twice) for held, shipped in RECORDS]

    def teardown(self):
        try:
            if self.sound:
                self.every_open_item_can_be_settled()
        finally:
            transaction.savepoint_rollback(self.savepoint)

    # What the page's scripts do.

    def number_of(self, document_id):
        return [row.pk for row in self.rows].index(document_id)

    def segments(self, number, place):
        start = self.rows[number].text.find(place)
        return [[start, start + len(place)]] if start >= 0 else None

    def open(self, person, spot=None, queue=""):
        """The person's page, if it has a mention on it. Everybody else has closed their tab."""
        Lease.objects.all().delete()
        page = self.callers[person]
        if spot is None:
            return page if page.show(queue=queue).state else None
        document = self.rows[spot[0]].pk
        if marks := page.show(document=document).state["marks"]:
            return page.show(document=document, place=among(marks, spot[1])["segments"])
        return None

    def send(self, person, name, document, **body):
        """The rows that were written, if any, and the reply."""
        page, token, self.sound = self.callers[person], str(uuid4()), False
        body |= {"view": {"tab": page.tab, "document": document}, "token": token, "document": document}
        response = page.client.post(page.url(name), body, content_type="application/json")
        rows = list(Decision.objects.filter(token=token).order_by("position"))
        assert bool(rows) == (response.status_code == 200), response.content
        if rows and name != "undo":
            self.actions.append((person, rows))
        self.changed |= bool(rows)
        return rows, response.json()

    def decide(self, person, page, mentions, repeats=(), must=False):
        focus, document = page.state["focus"], page.state["document"]
        number = self.number_of(document)
        sent = [
            {"segments": self.segments(number, place), "codes": [code]} for place, code in mentions.items()
        ]
        rows, reply = self.send(person, "decide", document, about=page.about, mentions=sent, repeats=repeats)
        if not rows:
            assert not must, f"An open item cannot be settled: {reply}"
            assert any(words in reply["error"] for words in REFUSALS), f"A fresh page is refused: {reply}"
        elif focus["seen"]:
            last_word = bool(page.state.get("referred"))
            self.rules[number].change(rows[0].pk, person, focus["seen"], focus["quote"], mentions, last_word)
        else:
            for row in rows:
                self.rules[self.number_of(row.document_id)].answer(row.pk, person, focus["quote"], mentions)

    def neighbours(self, page):
        number, quote = self.number_of(page.state["document"]), page.quote
        line = next((each for each in NEIGHBOURS if quote in each), ())
        return [place for place in line if place != quote and self.segments(number, place)]

    # What people do.

    @rule(person=people, spot=spots)
    def keep(self, person, spot):
        if page := self.open(person, spot):
            self.decide(person, page, {page.quote: (page.state["focus"]["codes"] or [PICK])[0]})

    @rule(person=people, spot=spots)
    def recode(self, person, spot):
        if page := self.open(person, spot):
            self.decide(person, page, {page.quote: "S:10"})

    @rule(person=people, spot=spots)
    def reject(self, person, spot):
        if page := self.open(person, spot):
            self.decide(person, page, {})

    @rule(person=people, spot=spots, to=numbers, code=codes)
    def move(self, person, spot, to, code):
        if (page := self.open(person, spot)) and (places := self.neighbours(page)):
            self.decide(person, page, {among(places, to): code})

    @rule(person=people, spot=spots, code=codes)
    def split(self, person, spot, code):
        if (page := self.open(person, spot)) and len(places := self.neighbours(page)) > 1:
            self.decide(person, page, {places[0]: code, places[1]: PICK})

    @rule(person=people, number=documents, place=st.sampled_from(ADDED), code=codes)
    def add(self, person, number, place, code):
        Lease.objects.all().delete()
        if segments := self.segments(number, place):
            document, mentions = self.rows[number].pk, [{"segments": segments, "codes": [code]}]
            rows, reply = self.send(
                person, "decide", document, about={"document": document}, mentions=mentions
            )
            if rows:
                self.rules[number].add(rows[0].pk, person, place, code)
            else:
                assert any(words in reply["error"] for words in REFUSALS), f"An addition is refused: {reply}"

    @rule(person=people, code=st.one_of(codes, st.none()))
    def bulk(self, person, code):
        page = self.open(person, (1, 0))
        if page and not page.state["focus"]["seen"]:
            repeats = page.post("preview", record=page.state["focus"]["record"])["records"]
            self.decide(person, page, {"pain": code} if code else {}, repeats, must=True)

    @rule(person=people, number=documents)
    def complete(self, person, number):
        Lease.objects.all().delete()
        rules, state = self.rules[number], self.callers[person].show(document=self.rows[number].pk).state
        rows, reply = self.send(
            person, "complete", state["document"], stretch=state["stretch"], fingerprint=state["fingerprint"]
        )
        assert bool(rows) != rules.is_complete(person), reply
        if rows:
            seen = rules.seen_by(person)
            for row, place in zip(rows[1:], rules.undecided(person), strict=True):
                rules.answer(row.pk, person, place, {place: PICK})
            rules.completions.append(Completion(rows[0].pk, seen))

    @rule(back=numbers)
    def undo(self, back):
        if not self.actions:
            return
        person, made = among(self.actions[::-1], back)
        rows, reply = self.send(person, "undo", made[0].document_id, of=str(made[0].token))
        undone = {row.undoes_id for row in rows}
        for rules in self.rules:
            in_dispute = {each.id for group in rules.groups() if disputed(group) for each in group}
            assert not undone & in_dispute, "A review is lost: it was undone out of a disagreement"
            rules.undone |= undone
        if rows:
            whole = all(row.pk in self.rules[0].undone for row in made)
            assert reply["message"].startswith("Undone") == whole, (
                f"An undo is misreported: {reply['message']}"
            )

    @rule(person=people)
    def pass_to_the_lead(self, person):
        if (page := self.open(person)) and not page.state["focus"]["seen"]:
            document = page.state["document"]
            rows, reply = self.send(person, "note", document, about=page.about, note="Odd", for_lead=True)
            assert rows, f"A record cannot be passed on: {reply}"

    @rule(side=numbers)
    def adjudicate(self, side):
        if page := self.open("lead", queue="show=adjudication"):
            self.decide("lead", page, among(self.reviews_on(page), side))

    def reviews_on(self, page):
        text = page.state["text"]
        return [
            {text[slice(*each["segments"][0])]: each["codes"][0] for each in review}
            for review in page.state["reviews"]
        ]

    # What must hold.

    @invariant()
    def everything_holds(self):
        self.sound = False
        if self.changed:
            self.no_review_is_lost_or_shown_early()
            self.complete_text_lacks_no_mention()
            self.the_export_equals_the_rules()
        self.changed, self.sound = False, bool(self.rules)

    def no_review_is_lost_or_shown_early(self):
        for row, rules in zip(self.rows, self.rules, strict=True):
            for person, page in self.callers.items() if rules.made else ():
                marks = [m for m in page.show(document=row.pk).state["marks"] if m["state"] != "rejected"]
                shown = sorted((m["quote"], (m["state"], m["codes"][0])) for m in marks)
                assert shown == sorted(rules.mentions(person).items()), "A review is lost or shown early"
            for group in filter(disputed, rules.groups()):
                place = self.segments(self.number_of(row.pk), next(r.asked[0] for r in group if r.blind))
                page = self.callers["lead"].show(document=row.pk, place=place)
                assert self.reviews_on(page) == sides(group), "A review is lost from a disagreement"
        compared, self.compared = self.compared, team.agreement(self.project).pairs
        assert self.compared >= compared, "A review is lost from the agreement figures"

    def complete_text_lacks_no_mention(self):
        for rules in self.rules:
            standing = [each for each in rules.completions if each.id not in rules.undone]
            vouched_for = {review.id for each in standing for review in each.vouched_for}
            assert not vouched_for & rules.undone, "Complete text has lost a decision"

    def the_export_equals_the_rules(self):
        exported, held = lines(export(self.scientist, content=Content.RECORDS)), 0
        for line, rules in zip(exported, self.rules, strict=True):
            mentions = sorted(
                (m["quote"], ("disputed" if m["disputed"] else m["status"], m["codes"][0]))
                for m in line["mentions"] or ()
            )
            assert mentions == sorted(rules.mentions().items()), "The export differs from the rules"
            states = {state for _, (state, _) in mentions}
            assert bool(line["complete"]) == (rules.is_complete() and states <= {"reviewed"}), (
                "Complete text lacks a mention"
            )
            held += sum(state in ("held", "disputed") for _, (state, _) in mentions)
        assert self.callers["lead"].post("pulse")["held"] == held, "The desk's count differs from the export"
        return held

    def every_open_item_can_be_settled(self):
        """Everybody accepts whatever their queues give, and the lead rejects what is disputed."""
        queues = [
            *((person, "") for person in self.callers),
            ("lead", "show=lead"),
            ("lead", "show=adjudication"),
        ]
        for _ in range(4):
            for person, queue in queues if Pending.objects.exists() or _ == 0 else ():
                served = []
                while page := self.open(person, queue=queue):
                    focus = page.state["focus"]
                    assert page.state["record"] not in served, "An open item is served again and again"
                    served.append(page.state["record"])
                    assert queue or not focus["seen"], "An open item is served as decided"
                    keeps = focus["state"] not in ("disputed", "rejected")
                    self.decide(person, page, {page.quote: focus["codes"][0]} if keeps else {}, must=True)
        assert not Pending.objects.exists(), "An open item is in nobody's queue"
        assert self.the_export_equals_the_rules() == 0, "An open item stays held"


@pytest.mark.usefixtures("vocabulary", "work")
def test_the_rules_hold_whatever_people_do_in_any_order(corpus, lead, annotator, teammate, scientist, caller):
    rows = list(dict.fromkeys(record.document for record in run(corpus, lead, *TEXTS)))
    callers = {user.username: caller(user) for user in (annotator, teammate, lead)}
    search = settings(
        max_examples=int(os.environ.get("HOLDBACK_TEST_EXAMPLES", "12")),
        stateful_step_count=14,
        suppress_health_check=list(HealthCheck),
        # Shrinking would take many minutes, and a failing run is short as it is.
        phases=[Phase.generate],
    )
    run_state_machine_as_test(lambda: Desks(callers, rows, lead, scientist), settings=search)
