"""Showing a service's refusal to the person who asked."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.forms import BaseForm
from django.http import HttpRequest

from reviewapp.errors import UserError


@contextmanager
def on_form(form: BaseForm) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        form.add_error(None, str(error))


@contextmanager
def on_next_page(request: HttpRequest) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        messages.error(request, str(error))
