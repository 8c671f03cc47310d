from typing import Any

from django import forms
from django.db.models import Q, QuerySet, TextChoices

from reviewapp.accounts.models import User
from reviewapp.projects import metadata as pairs
from reviewapp.projects.access import Can
from reviewapp.projects.models import Document, DocumentTally, Membership, Project
from reviewapp.review import assignments
from reviewapp.review.assignments import reviewers
from reviewapp.review.concept_filter import mentions_concept
from reviewapp.review.queues import AssigneeFilter, JudgeFilter, Order, Queue, ReasonFilter, Show, VotesFilter
from reviewapp.tallies import total


def _optional(choices: type[TextChoices], label: str, blank: str) -> forms.ChoiceField:
    return forms.ChoiceField(choices=[("", blank), *choices.choices], required=False, label=label)


class _InProject(forms.Form):
    corpus = forms.TypedChoiceField(coerce=int, empty_value=None, required=False)

    def __init__(self, member: Membership, data: Any) -> None:
        super().__init__(data)
        self.member = member
        if not Can.EXPORT.allows(member.role):
            del self.fields["metadata"]  # It may give the gold away.
        corpora = member.project.corpora.order_by("pk")
        # A callable, so that a request that names no corpus does not look them up.
        self.fields["corpus"].choices = lambda: [("", "Any"), *corpora.values_list("pk", "name")]  # type: ignore[attr-defined]

    def given(self) -> dict[str, Any]:
        """The filters that are set and valid. A bad one is reported beside its field, and left out."""
        self.is_valid()
        return {name: value for name, value in self.cleaned_data.items() if value}


class QueueForm(_InProject):
    show = forms.ChoiceField(choices=Show.choices, required=False, widget=forms.HiddenInput)
    reason = _optional(ReasonFilter, "Reason held", "Any")
    votes = _optional(VotesFilter, "Votes", "Any")
    judge = _optional(JudgeFilter, "Judge", "Any")
    concept = forms.CharField(max_length=200, required=False, label="Concept or code")
    text = forms.CharField(max_length=200, required=False, label="Words or document id")
    metadata = pairs.field()
    after_document = forms.IntegerField(
        min_value=0, max_value=2**62, required=False, widget=forms.HiddenInput
    )
    whose = _optional(AssigneeFilter, "Assigned", "Mine and open")
    order = forms.ChoiceField(choices=Order.choices, required=False)

    def clean_show(self) -> Show:
        show = Show(self.cleaned_data["show"] or Show.HELD)
        if show.lead_only and not Can.MANAGE.allows(self.member.role):
            raise forms.ValidationError("Only this project's lead has that queue.")
        return show

    def queue(self) -> Queue:
        return Queue(**self.given())

    def chosen(self) -> list[str]:
        """The filters in force, in words."""
        words = []
        for name, value in self.given().items():
            field = self.fields[name]
            said = dict(getattr(field, "choices", ())).get(value, f"“{value}”")
            if name == "after_document":
                words.append("New documents")
            elif name != "show" and value != Order.DOCUMENT:
                words.append(f"{field.label}: {said}" if name in ("votes", "judge") else said)
        return words


class CompletionFilter(TextChoices):
    QUEUED = "queued", "Queued for reading"
    MINE = "mine", "Assigned to me"
    INCOMPLETE = "incomplete", "Not complete"
    COMPLETE = "complete", "Complete"


class DocumentsForm(_InProject):
    state = _optional(CompletionFilter, "State", "Any")
    concept = forms.CharField(max_length=200, required=False, label="Concept or code")
    text = forms.CharField(max_length=200, required=False, label="Words or document id")
    metadata = pairs.field()

    def documents(self) -> QuerySet[Document]:
        given = self.given()
        rows = Document.objects.filter(corpus__project=self.member.project.home_id).order_by("pk")
        if corpus := given.get("corpus"):
            rows = rows.filter(corpus=corpus)
        if text := given.get("text"):
            rows = rows.filter(Q(key=text) | Q(text__icontains=text))
        if concept := given.get("concept"):
            rows = rows.filter(mentions_concept(self.member, concept))
        if pair := given.get("metadata"):
            rows = rows.filter(pairs.has(pairs.wanted(pair)))
        states: dict[str, Q] = {
            CompletionFilter.QUEUED: Q(assignment__in_full=True)
            & ~assignments.is_complete(self.member.project),
            CompletionFilter.MINE: Q(assignment__user=self.member.user_id),
            CompletionFilter.INCOMPLETE: ~assignments.is_complete(self.member.project),
            CompletionFilter.COMPLETE: assignments.is_complete(self.member.project),
        }
        return rows.filter(states.get(given.get("state", ""), Q()))

    def count(self) -> int:
        """From the tally where it can be, since most documents would have to be read otherwise."""
        filters = {name: value for name, value in self.given().items() if value}
        if filters not in ({}, {"state": CompletionFilter.INCOMPLETE}):
            return self.documents().count()
        project = self.member.project
        of_project = Q(corpus__project=project.home_id)
        complete = Document.objects.filter(of_project, assignments.is_complete(project))
        return total(DocumentTally.objects.filter(of_project)) - (complete.count() if filters else 0)


class AssignForm(forms.Form):
    to = forms.ModelChoiceField(User.objects.none(), required=False, empty_label="Anybody", label="Give to")
    in_full = forms.BooleanField(required=False, initial=True, label="To read in full")
    every = forms.BooleanField(required=False)
    """All documents that the filters match, not only the ticked ones."""

    def __init__(self, project: Project, data: Any = None) -> None:
        super().__init__(data)
        self.fields["to"].queryset = reviewers(project)  # type: ignore[attr-defined]


class ShareForm(forms.Form):
    share = forms.IntegerField(
        min_value=0,
        max_value=100,
        label="Share of held records, in percent",
        help_text="Each goes to a second person, who cannot see the first answer. It applies from now on.",
    )
