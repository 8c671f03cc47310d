"""`holdback code` and the adapted encoder, with the workers' jobs done in this process."""

import pytest
from django.core.management import CommandError

from reviewapp.runs.models import Run
from reviewapp.vocabularies.models import Adaptation
from tests.console.test_code_command_learning import code  # noqa: F401
from tests.training.test_adapting import BETTER, adapter, files  # noqa: F401


def test_it_waits_for_one_adaptation_and_no_adapt_neither_starts_nor_uses_one(code, adapter):  # noqa: F811
    code("--no-adapt")
    assert not Adaptation.objects.exists()
    for options in ((), (), ("--no-adapt",)):
        code(*options)
    assert [run.vectors.adapted for run in Run.objects.order_by("pk")] == [False, True, True, False]
    assert adapter.calls == 1


def test_a_failed_adaptation_stops_the_command_and_the_next_one_tries_again(code, adapter):  # noqa: F811
    adapter.trial = None
    with pytest.raises(CommandError, match=r"Out of memory.*--no-adapt"):
        code()
    adapter.trial = BETTER
    code()
    assert Run.objects.get().vectors.adapted
