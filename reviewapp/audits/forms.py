from decimal import Decimal
from typing import Any

from django import forms
from django.db.models import TextChoices
from django.http import QueryDict

from pipeline.attribute import as_choices
from pipeline.documents import Annotation
from reviewapp.audits import blind_view
from reviewapp.audits.recall import MOST_DOCUMENTS
from reviewapp.audits.starting import HIGHEST, LOWEST, MOST_AUDITS, Terms
from reviewapp.certificates.models import Draw
from reviewapp.errors import UserError
from reviewapp.projects.attributes import KEYS
from reviewapp.review.sent_mentions import LONGEST_MENTION
from reviewapp.runs.models import Run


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

    attributes = forms.MultipleChoiceField(
        label="Attributes to check too",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="A record is then wrong if one of these is. The certificate says nothing of the others.",
    )

    def __init__(self, run: Run, data: Any) -> None:
        super().__init__(data)
        if names := [each.name for each in run.config.attributes]:
            self.fields["attributes"].choices = [(name, name) for name in names]  # type: ignore[attr-defined]
        else:
            del self.fields["attributes"]

    def terms(self) -> Terms:
        asked = self.cleaned_data
        shares = float(asked["precision"] / 100), float(asked["confidence"] / 100)
        return Terms(*shares, asked["most_audits"], tuple(asked.get("attributes", ())))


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
        self.attributes: list[tuple[forms.BoundField, str]] = []
        """The field of each attribute that the audit checks, with its key."""
        # The run's own choice is not shown, so that the auditor is not led by it.
        earlier = dict(draw.accepted.attributes) if draw.accepted else {}
        for each, key in zip(draw.audit.run.config.attributes, KEYS, strict=False):
            if each.name in draw.audit.attributes:
                self.fields[name := f"attribute-{each.name}"] = forms.ChoiceField(
                    label=each.name,
                    choices=[(choice, choice) for choice in each.choices],
                    initial=earlier.get(each.name),
                    widget=forms.Select({"form": "answer", "data-key": key}),
                )
                self.attributes.append((self[name], key))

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
        place = draw.claim.segments
        if not draw.audit.project.whole_text:
            place = blind_view.located(draw.document.text, place, sent["words"])
        chosen = as_choices({name: sent[f"attribute-{name}"] for name in draw.audit.attributes})
        return Annotation(place, codes, sent["denied"], attributes=chosen)


class DrawingForm(forms.Form):
    count = forms.IntegerField(label="Documents to draw", initial=30, min_value=1, max_value=MOST_DOCUMENTS)
