from reviewapp.review.passages import with_snippets
from reviewapp.runs.models import Record
from tests.review import scene


def test_a_snippet_is_cut_between_words_and_says_so(vocabulary, corpus, lead):
    scene.run(corpus, lead, "yesterdays " * 9 + "[rash]" + " afterwards" * 9, "A [rash] today.")

    cut, whole = (snippet for _, snippet in with_snippets(Record.objects.order_by("pk")))

    assert (cut.before, cut.after) == ("…" + "yesterdays " * 6, " afterwards" * 6 + "…")
    assert (whole.before, whole.after) == ("A ", " today.")
