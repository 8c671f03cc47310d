"""Configuring the running test as an administrator would: through environment variables."""

import os
import runpy
from unittest import mock

import reviewapp.settings


def configure(settings, **variables):
    """Takes over each setting that the variables change, so the product's own reading of them is tested."""
    before = runpy.run_path(reviewapp.settings.__file__)
    with mock.patch.dict(os.environ, variables):
        after = runpy.run_path(reviewapp.settings.__file__)
    for name, value in after.items():
        if name.isupper() and (name not in before or before[name] != value):
            setattr(settings, name, value)
