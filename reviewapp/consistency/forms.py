import re
from collections.abc import Sequence
from typing import Any

from django import forms

from pipeline.llm.server import ModelInfo
from pipeline.measure.consistency.design import HARD, READER, SOFT, PromptPair, offered_pairs
from reviewapp.consistency import planning
from reviewapp.consistency.planning import ExperimentRequest
from reviewapp.projects import model_choices
from reviewapp.projects.models import Corpus, Project
from reviewapp.vocabularies.models import Vocabulary

_OWN = "own"


def _lines(rows: int, placeholder: str = "") -> forms.Textarea:
    return forms.Textarea({"rows": rows, "placeholder": placeholder})


class ExperimentForm(forms.Form):
    subject = forms.CharField(
        label="What to list", max_length=300, help_text="Finish the sentence “List the…”."
    )
    corpus: "forms.ModelChoiceField[Corpus]" = forms.ModelChoiceField(
        None, label="Text", required=False, empty_label="A text that I paste"
    )
    sample = forms.IntegerField(
        label="Documents", min_value=1, max_value=planning.MOST_DOCUMENTS, help_text="Drawn at random."
    )
    text = forms.CharField(
        label="Your text",
        required=False,
        widget=_lines(7),
        help_text=f"Up to {planning.TEXT_BYTES:,} bytes, or about 3,000 words.",
    )
    models = forms.MultipleChoiceField(widget=forms.CheckboxSelectMultiple)
    pairs = forms.MultipleChoiceField(
        label="Prompts",
        widget=forms.CheckboxSelectMultiple,
        choices=[
            (SOFT, "Soft: just the question"),
            (HARD, "Hard: also says to ignore the rest"),
            (READER, "Reader: the project's own, with its guidelines and examples"),
            (_OWN, "Own: a pair that I write"),
        ],
    )
    survey = forms.CharField(
        label="Your survey question",
        required=False,
        widget=_lines(3),
        help_text="{subject} stands for what to list. The reply is a JSON list of strings.",
    )
    presence = forms.CharField(
        label="Your presence question",
        required=False,
        widget=_lines(3),
        help_text="{item} stands for the item. The reply is true or false.",
    )
    temperatures = forms.CharField(max_length=100, help_text="With commas or spaces between them.")
    trials = forms.IntegerField(
        min_value=2, max_value=planning.MOST_TRIALS, help_text="How often each question is asked."
    )
    decoys = forms.CharField(
        required=False,
        widget=_lines(4),
        help_text="Things that are not in the text, one a line. They expose a model that always says yes.",
    )
    key = forms.CharField(
        label="Answer key",
        required=False,
        widget=_lines(4, "headache | head pain\n? tiredness"),
        help_text="For one text: an item a line, with | between alternatives and ? before an optional one.",
    )
    link = forms.BooleanField(
        label="Also merge items by their nearest concept in the vocabulary", required=False
    )
    text_last = forms.BooleanField(
        label="Put the text after the question",
        required=False,
        help_text="As the original LARC does. It is slower: the model reads the text again for each item.",
    )
    most_items = forms.IntegerField(label="Longest list", min_value=1, max_value=planning.MOST_ITEMS)
    seed = forms.IntegerField(min_value=0, help_text="Decides the sample and the models' draws.")

    def __init__(self, data: Any, project: Project, available: Sequence[ModelInfo]) -> None:
        soft, vocabulary = offered_pairs()[SOFT], Vocabulary.current_in(project)
        self.can_link = bool(vocabulary and (vectors := vocabulary.vectors) and vectors.ready)
        initial = {
            name: getattr(ExperimentRequest, name)
            for name in ("sample", "pairs", "trials", "most_items", "seed")
        } | {
            "subject": project.entity,
            "models": [project.reader_model],
            "temperatures": ", ".join(f"{each:g}" for each in ExperimentRequest.temperatures),
            "survey": soft.survey,
            "presence": soft.presence,
            "link": self.can_link,
        }
        super().__init__(data, initial=initial)
        corpus, models = self.fields["corpus"], self.fields["models"]
        assert isinstance(corpus, forms.ModelChoiceField)
        assert isinstance(models, forms.MultipleChoiceField)
        corpus.queryset = project.corpora.order_by("name")
        corpus.label_from_instance = lambda each: f"A sample of {each}"  # type: ignore[method-assign,assignment]
        models.choices = model_choices.options(project.reader_model, available)[1:]
        models.error_messages["invalid_choice"] = "The model server does not list %(value)s just now."
        for name in ("models", "pairs"):
            self.fields[name].error_messages["required"] = "Tick at least one."

    def clean_temperatures(self) -> list[float]:
        written = re.split(r"[,;]\s+|[\s;]+|,(?=\d*\.)", self.cleaned_data["temperatures"].strip(", "))
        try:
            return [float(each) for each in written]
        except ValueError:
            raise forms.ValidationError(
                "Give numbers such as 0, 0.4, 0.8, with a point for decimals."
            ) from None

    def experiment_request(self) -> ExperimentRequest:
        given = self.cleaned_data
        survey, presence = (given[name].replace("\r\n", "\n") for name in ("survey", "presence"))
        unchanged = ("subject", "models", "corpus", "sample", "temperatures", "trials", "key", "link", "seed")
        return ExperimentRequest(
            **{name: given[name] for name in unchanged},
            text="" if given["corpus"] else given["text"],
            pairs=[name for name in given["pairs"] if name != _OWN],
            own_pairs=[PromptPair(_OWN, survey, presence)] if _OWN in given["pairs"] else [],
            decoys=[line for line in map(str.strip, given["decoys"].splitlines()) if line],
            text_first=not given["text_last"],
            most_items=given["most_items"],
        )
