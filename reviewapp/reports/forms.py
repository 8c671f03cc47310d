from django import forms

from reviewapp.reports.services import LONGEST_SYNONYM


class SplitForm(forms.Form):
    development = forms.IntegerField(label="Development, %", initial=20, min_value=1, max_value=98)
    held_out = forms.IntegerField(label="Held out, %", initial=20, min_value=1, max_value=98)
    seed = forms.IntegerField(initial=0, min_value=0, max_value=2**31 - 1)


class SynonymSearchForm(forms.Form):
    words = forms.CharField(
        label="Words", max_length=LONGEST_SYNONYM, help_text="As the documents have them."
    )
    concept = forms.CharField(
        max_length=200,
        required=False,
        help_text="A name or a code to search for. Empty searches for the words.",
    )


class SelectionForm(forms.Form):
    where = forms.CharField(max_length=1000)
    wording = forms.CharField(required=False, strip=False)
