"""Finding documents by a value in one of their file's other columns, written `site=north`."""

from django import forms


def wanted(text: str) -> dict[str, str]:
    """What a document's metadata must contain. Empty unless the text is `name=value`."""
    name, _, value = (part.strip() for part in text.partition("="))
    return {name: value} if name and value else {}


def field() -> forms.CharField:
    widget = forms.TextInput({"placeholder": "name=value"})
    return forms.CharField(
        label="Metadata", max_length=500, required=False, validators=[_check], widget=widget
    )


def _check(text: str) -> None:
    if not wanted(text):
        raise forms.ValidationError("Write a column's name, = and its value, such as site=north.")
