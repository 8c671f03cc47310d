"""What months of review leave on a drawn run: splits, decisions, second reviews and a closed audit."""

from collections.abc import Sequence
from typing import Any

from django.db import connection, transaction

from reviewapp.accounts.models import User
from reviewapp.audits import auditing, closing, starting
from reviewapp.projects.models import Document
from reviewapp.reports.services import split_corpus
from reviewapp.review import assignments
from reviewapp.review.settling import reconcile
from reviewapp.runs.models import Run

_SECOND_SHARE = 10
_WRONG_IN_AUDIT = 30
"""The auditor rejects one record in so many."""

# The queue's first records, in its order. Every tenth document is read in full, with its shipped records.
_REVIEWED = """
    CREATE TEMP TABLE reviewed ON COMMIT DROP AS
    SELECT *, (SELECT coalesce(max(id), 0) FROM review_decision) + 4 * n AS decision
    FROM (
        SELECT row_number() OVER (ORDER BY document_id, start) AS n, * FROM (
            SELECT id, document_id, segments, start, "end", quote, wording, code, shipped FROM runs_record
            WHERE run_id = %(run)s AND (NOT shipped OR mod(document_id, 10) = 0)
            ORDER BY document_id, start LIMIT %(count)s
        ) first
    ) numbered
"""
# One answer in seven is a rejection, and one record in ten gets a second review. Of those, one in twenty
# disagrees. Most disagreements are adjudicated; a few wait, as do a few first reviews.
_REVIEWS = """
    CREATE TEMP TABLE reviews ON COMMIT DROP AS
    SELECT reviewed.*, turn, stage, rejects, (%(team)s::bigint[])[1 + mod(n + turn, %(people)s)] AS reviewer
    FROM reviewed,
    LATERAL (SELECT NOT shipped AND mod(n, 10) = 0 AS twice, mod(n, 7) = 0 AS false_mention) drawn,
    LATERAL (
        VALUES (0, CASE WHEN twice THEN 'first' ELSE 'only' END, false_mention, true),
            (1, 'second', false_mention <> (mod(n, 200) = 0), twice AND mod(n, 5000) <> 10),
            (2, 'adjudication', false, twice AND mod(n, 200) = 0 AND mod(n, 2000) <> 200)
    ) review (turn, stage, rejects, given)
    WHERE given
"""
_AT = "statement_timestamp() - interval '100 days' * (1 - n::float / %(count)s)"
_DECISIONS = f"""
    INSERT INTO review_decision (
        id, project_id, document_id, vocabulary_id, user_id, at, token, position, kind, way, stage, replaces,
        quote, wording, start, "end", note, reach_start, reach_end, supersedes, first_id, record_id,
        shown, seconds
    )
    SELECT decision + turn, %(project)s, document_id, %(vocabulary)s,
        CASE WHEN turn = 2 THEN %(lead)s ELSE reviewer END, {_AT}, gen_random_uuid(), 0, 'mentions',
        CASE WHEN shipped THEN 'completion' ELSE 'single' END, stage, jsonb_build_array(segments),
        quote, wording, NULL, NULL, '', start, "end",
        CASE WHEN turn = 2 THEN ARRAY[decision, decision + 1] ELSE '{{}}' END,
        CASE WHEN turn = 1 THEN decision END, id,
        (
            SELECT jsonb_build_object('answer', 'concept', 'code', reviews.code, 'menu', (
                SELECT jsonb_agg(jsonb_build_array(line -> 'code', line -> 'name'))
                FROM jsonb_array_elements(menu) line
            ))
            FROM runs_answer WHERE record_id = reviews.id AND number = 0
        ),
        2 + mod(n, 9)
    FROM reviews
    UNION ALL
    SELECT decision + 3, %(project)s, document_id, %(vocabulary)s, %(lead)s, {_AT}, gen_random_uuid(), 0,
        'complete', 'single', 'only', '[]', '', '', 0, length(text), '', 0, length(text),
        '{{}}', NULL, NULL, '{{}}', NULL
    FROM (
        SELECT document_id, max(decision) AS decision, max(n) AS n FROM reviewed
        WHERE mod(document_id, 10) = 0 GROUP BY document_id HAVING max(n) < %(count)s
    ) read JOIN projects_document document ON document.id = document_id
    ORDER BY 1
"""
_MENTIONS = """
    INSERT INTO review_decidedmention (decision_id, spans, quote, wording, codes, denied)
    SELECT decision + turn, segments, quote, wording, ARRAY[code], false
    FROM reviews WHERE NOT rejects ORDER BY 1
"""
_SETTLED = "UPDATE runs_record SET standing = 'settled' WHERE id IN (SELECT id FROM reviewed)"
_NEXT_ID = "SELECT setval(pg_get_serial_sequence('review_decision', 'id'), max(id)) FROM review_decision"
_MAY_WAIT = "SELECT document_id FROM reviewed WHERE mod(n, 5000) = 10 OR mod(n, 2000) = 200"


@transaction.atomic
def review(run: Run, lead: User, team: Sequence[User], count: int) -> None:
    """Decide the first `count` records, over a hundred days. It is SQL, since the desk would take an hour."""
    assignments.set_second_share(user=lead, project=run.project, share=_SECOND_SHARE)
    parameters: dict[str, Any] = {
        "run": run.pk,
        "project": run.project_id,
        "vocabulary": run.vocabulary_id,
        "lead": lead.pk,
        "team": [each.pk for each in team],
        "people": len(team),
        "count": count,
    }
    with connection.cursor() as cursor:
        for statement in (_REVIEWED, _REVIEWS, "ANALYZE reviewed, reviews", _DECISIONS, _MENTIONS, _SETTLED):
            cursor.execute(statement, parameters)
        cursor.execute(_NEXT_ID)
        cursor.execute("ANALYZE review_decision, review_decidedmention")
        cursor.execute(_MAY_WAIT)
        for document in Document.objects.filter(pk__in=[pk for (pk,) in cursor.fetchall()]):
            reconcile(run.project, document)
        cursor.execute("DROP TABLE reviewed, reviews")


@transaction.atomic
def split_and_audit(run: Run, lead: User) -> None:
    split_corpus(user=lead, corpus=run.corpus, development=10, held_out=20)
    audit = starting.start_audit(user=lead, run=run, terms=starting.Terms())
    for draw in audit.draws.select_related("document"):
        accepted = draw.claim if draw.position % _WRONG_IN_AUDIT else None
        auditing.answer(user=lead, draw=draw, accepted=accepted)
    closing.close_audit(user=lead, audit=audit)
