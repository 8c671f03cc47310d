"""The forms of the settings for entity types, attributes, cues, the language and the shown columns."""

from typing import Any

from django import forms

from pipeline.attribute import BUILT_IN, DENIED, Attribute, Cue, Side
from reviewapp.errors import UserError
from reviewapp.projects import attributes, metadata
from reviewapp.projects.concurrent_edits import MergingForm
from reviewapp.projects.forms import language_field
from reviewapp.projects.models import Colour, Project


def _type_name(label: str, placeholder: str) -> forms.CharField:
    return forms.CharField(label=label, max_length=100, widget=forms.TextInput({"placeholder": placeholder}))


class TypeNameForm(forms.Form):
    type_name = forms.CharField(label="Name", max_length=100, required=False)
    colour = forms.ChoiceField(choices=Colour.choices)


class NewTypeForm(forms.Form):
    first_name = _type_name("Name of the type that the project has now", "Side-effect")
    type_name = _type_name("Name of the new type", "Drug")
    entity = forms.CharField(
        label="What to look for",
        max_length=300,
        widget=forms.TextInput({"placeholder": "medicines, by any name"}),
    )

    def __init__(self, project: Project, data: Any) -> None:
        super().__init__(data, prefix="new")
        if project.type_name:
            del self.fields["first_name"]
        else:
            self.fields["first_name"].help_text = f"It looks for {project.entity}."


class AttributesForm(MergingForm):
    time = forms.BooleanField(
        required=False, help_text="Present, past or hypothetical: “Call if a fever comes.”"
    )
    subject = forms.BooleanField(required=False, help_text="Self or other: “Her mother had seizures.”")
    own = forms.CharField(
        label="Your own",
        required=False,
        max_length=4000,
        widget=forms.Textarea(
            {"rows": 3, "placeholder": "severity: not stated, mild, severe (how bad it is)"}
        ),
        help_text="One a line: its name, a colon and its choices, the usual one first. "
        "A description may follow in brackets.",
    )

    @staticmethod
    def stored_in(project: Project) -> dict[str, Any]:
        names = {each.name for each in project.attributes}
        lines = (
            f"{each.name}: {', '.join(each.choices)}" + f" ({each.description})" * bool(each.description)
            for each in project.attributes
            if each.name not in BUILT_IN
        )
        return {name: name in names for name in BUILT_IN} | {"own": "\n".join(lines)}

    def attributes(self, project: Project) -> list[Attribute]:
        """Hold the project's lock."""
        merged = self.merged(self.stored_in(project))
        own = (_attribute(line) for line in merged["own"].splitlines() if line.strip())
        return [*(each for name, each in BUILT_IN.items() if merged[name]), *own]


def _attribute(line: str) -> Attribute:
    name, colon, rest = line.partition(":")
    if not colon:
        raise UserError(f"“{line[:60]}” has no colon. Write it like this: severity: mild, severe.")
    choices, _, description = rest.partition("(")
    listed = tuple(" ".join(each.split()) for each in choices.split(",") if each.strip())
    return Attribute(" ".join(name.split()), listed, description.strip().removesuffix(")"))


class CueForm(forms.Form):
    words = forms.CharField(
        max_length=attributes.LONGEST_CUE, widget=forms.TextInput({"placeholder": "screened for"})
    )
    side = forms.ChoiceField(label="They stand", choices=[(each, f"{each} the mention") for each in Side])
    gives = forms.ChoiceField(label="They make it")

    def __init__(self, project: Project, data: Any) -> None:
        super().__init__(data)
        self._targets = {": ".join(each): each for each in attributes.cue_targets(project)}
        choices = [(key, "negated" if name == DENIED else key) for key, (name, _) in self._targets.items()]
        self.fields["gives"].choices = choices  # type: ignore[attr-defined]

    def cue(self) -> Cue:
        sent = self.cleaned_data
        return Cue(sent["words"], *self._targets[sent["gives"]], Side(sent["side"]))


class NewDocumentsForm(forms.Form):
    on = forms.BooleanField(
        label="Code new documents automatically",
        required=False,
        help_text="Otherwise they wait until a lead asks. No audit starts by itself either way.",
    )


class DocumentSettingsForm(forms.Form):
    language = language_field()
    columns = forms.MultipleChoiceField(
        label="Columns to show beside the text",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Reviewers and auditors see these, and no others. Leave out any that gives answers away.",
    )

    def __init__(self, project: Project, data: Any) -> None:
        super().__init__(data, initial={"language": project.language, "columns": project.shown_columns})
        fields: dict[str, Any] = self.fields
        names = metadata.names(project.corpora.all())
        fields["columns"].choices = [(name, name) for name in names]
        if not names:
            fields["columns"].help_text = "The documents have no other columns yet."
        if not fields["language"].valid_value(project.language):
            fields["language"].choices = [*fields["language"].choices, (project.language, project.language)]
