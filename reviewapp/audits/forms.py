from decimal import Decimal

from django import forms
from django.db.models import TextChoices
from django.http import QueryDict

from pipeline.documents import Annotation
from reviewapp.audits import blind_view
from reviewapp.audits.recall import MOST_DOCUMENTS
from reviewapp.audits.starting import HIGHEST, LOWEST, MOST_AUDITS, Terms
from reviewapp.certificates.models import Draw
from reviewapp.errors import UserError
from reviewapp.review.sent_mentions import LONGEST_MENTION


def _percentage(label: str, help_text: str) -> forms.DecimalField:
    low, high = (Decimal(f"{each * 100:g}") for each in (LOWEST, HIGHEST))
    return forms.DecimalField(
        label=label, help_text=help_text, min_value=low, max_value=high, decimal_places=1
    )


class TermsForm(forms.Form):
    precision = _percentage("Precision, in percent", "At least this share of what ships unread is right.")
    confidence = _percentage("Confidence, in percent", "A corpus's first audit fixes it for all later ones.")
    most_audits = forms.IntegerField(
        label="Most records to audit",
        min_value=1,
        max_value=MOST_AUDITS,
        help_text="Fewer are drawn if more would add little, and at most a third of the unread.",
    )

    def terms(self) -> Terms:
        asked = self.cleaned_data
        return Terms(float(asked["precision"] / 100), float(asked["confidence"] / 100), asked["most_audits"])


class AuditorChoice(TextChoices):
    CONCEPT = "concept"
    NO_CONCEPT = "no_concept"
    NOT_A_MENTION = "not_a_mention"


class AnswerForm(forms.Form):
    verdict = forms.ChoiceField(choices=AuditorChoice.choices)
    codes = forms.CharField(required=False, max_length=10_000)
    """One a line."""
    words = forms.CharField(required=False, max_length=2 * LONGEST_MENTION, strip=False)
    denied = forms.BooleanField(required=False)

    def __init__(self, draw: Draw, data: QueryDict | None) -> None:
        self._draw = draw
        shown = draw.accepted or draw.claim
        words = blind_view.written(draw.document.text, shown.segments)
        super().__init__(data, initial={"words": words, "denied": shown.denied})

    def accepted(self) -> Annotation | None:
        sent, draw = self.cleaned_data, self._draw
        if sent["verdict"] == AuditorChoice.NOT_A_MENTION:
            return None
        codes = (
            tuple(dict.fromkeys(sent["codes"].splitlines()))
            if sent["verdict"] == AuditorChoice.CONCEPT
            else ()
        )
        if sent["verdict"] == AuditorChoice.CONCEPT and not codes:
            raise UserError("Choose a concept, or say that none exists.")
        return Annotation(
            blind_view.located(draw.document.text, draw.claim.segments, sent["words"]), codes, sent["denied"]
        )


class DrawingForm(forms.Form):
    count = forms.IntegerField(label="Documents to draw", initial=30, min_value=1, max_value=MOST_DOCUMENTS)
