"""Saving a form that was opened before somebody else saved the same settings."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.utils.text import normalize_newlines

from reviewapp.errors import UserError


class MergingForm(forms.Form):
    """Remembers the values that it was opened with, and so can tell which of them its user has edited."""

    opened_with = forms.JSONField(required=False, widget=forms.HiddenInput)

    def __init__(self, data: Any, stored: Mapping[str, Any]) -> None:
        super().__init__(data, initial={**stored, "opened_with": dict(stored)})

    def merged(self, stored: Mapping[str, Any]) -> dict[str, Any]:
        """The user's edits on top of what is stored now. Hold the project's lock until they are saved.

        If both changed one setting, this refuses once, and shows the other value beside the user's.
        """
        typed = {name: _as_stored(self.cleaned_data[name]) for name in stored}
        opened = self._opened_with(stored)
        edited = {name: value for name, value in typed.items() if value != opened[name]}
        if clashes := [name for name, value in edited.items() if stored[name] not in (opened[name], value)]:
            for name in clashes:
                self.add_error(name, f"Changed meanwhile to: “{stored[name]}”")
            self._reopen_with(opened | {name: stored[name] for name in clashes})
            raise UserError(
                "Somebody saved other settings while this form was open, so yours are not saved yet. "
                "Compare them below. Saving again replaces theirs."
            )
        return {**stored, **edited}

    def refuse_if_changed(self, stored: Mapping[str, Any]) -> None:
        """For values that only make sense together, and so cannot be merged. This too refuses once."""
        if self._opened_with(stored) != stored:
            self._reopen_with(stored)
            raise UserError(
                "Somebody saved another version while this form was open, so yours is not saved yet. "
                "Cancel to keep theirs. Saving again replaces it."
            )

    def _opened_with(self, stored: Mapping[str, Any]) -> dict[str, Any]:
        """A request that does not say is taken to have seen what is stored."""
        opened = self.cleaned_data["opened_with"]
        return opened if isinstance(opened, dict) and opened.keys() == stored.keys() else dict(stored)

    def _reopen_with(self, values: Mapping[str, Any]) -> None:
        self.data = {
            **dict(self.data.items()),
            "opened_with": self.fields["opened_with"].prepare_value(values),
        }


def _as_stored(value: Any) -> Any:
    return normalize_newlines(value) if isinstance(value, str) else value
