"""The task of James Bach's LARC report: list the apple pie's ingredients from a text of four recipes."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from django.conf import settings
from django.db.models import Sum

from benchmarks.figures import Figure
from benchmarks.keys import keyed
from benchmarks.paths import DATA
from pipeline.measure.consistency.design import SOFT
from pipeline.measure.consistency.figures import ItemStability
from pipeline.measure.consistency.tables import as_markdown
from reviewapp.consistency import planning, services, status
from reviewapp.consistency.models import Experiment
from reviewapp.consistency.planning import ExperimentRequest
from reviewapp.console import experiments
from reviewapp.console.headless import administrator
from reviewapp.errors import UserError
from reviewapp.projects.models import Project
from reviewapp.projects.services import create_project
from reviewapp.stack import provisioning
from reviewapp.stack.terminal import say

_SMALL, _LARGE = "smollm2-instruct:360m", "smollm2-instruct:1.7b"
_ARTICLES = DATA.parent / "background"
_PROJECT = "Benchmark: consistency"
_SUBJECT = "ingredients of the apple pie recipe"
# The key has 12 entries. Junk costs T calls an item, so T lists of this length bound a cell's calls.
_MOST_ITEMS = 20
_DECOYS = ("anchovies", "saffron", "soy sauce", "chocolate")
# Model-labelled, from the recipe. It allows the report's readings: the two butters as one or two
# ingredients, and the apples under their varieties.
_KEY = """
    all-purpose flour | flour
    salt
    unsalted butter | butter
    ice water | water
    apples | medium apples | granny smith | honeycrisp | granny smith apples | honeycrisp apples
    granulated sugar | sugar
    brown sugar
    ground cinnamon | cinnamon
    ground nutmeg | nutmeg
    lemon juice
    egg | beaten egg | egg wash
    coarse sugar
"""


def small() -> Iterator[Figure | str]:
    return _grid(_SMALL, trials=10)


def large() -> Iterator[Figure | str]:
    return _grid(_LARGE, trials=5)


def order() -> Iterator[Figure | str]:
    """One short cell in each order. Both start cold: planning asks the model something else first."""
    requested = ExperimentRequest(
        _SUBJECT, [_SMALL], _recipes(), pairs=[SOFT], temperatures=[0], most_items=5, decoys=_DECOYS
    )
    lines = [
        "| Order | Calls | Seconds | First asking of an item, s | Each further asking, s |",
        "|---|--:|--:|--:|--:|",
    ]
    a_call = []
    for name, text_first in (("Text, then question", True), ("Question, then text", False)):
        calls = status.calls_of(_finished(replace(requested, text_first=text_first)))
        seconds = list(calls.values_list("seconds", flat=True))
        answers = calls.exclude(item="").values_list("seconds", flat=True)
        first, further = (
            sum(each) / len(each) for each in (answers.filter(trial=0), answers.exclude(trial=0))
        )
        lines.append(f"| {name} | {len(seconds)} | {sum(seconds):.0f} | {first:.2f} | {further:.2f} |")
        a_call.append(sum(seconds) / len(seconds))
    size = f"T = {requested.trials}, lists of up to {requested.most_items}"
    yield f"{_SMALL}, soft prompts, temperature 0, {size}:\n"
    yield "\n".join(lines) + "\n"
    yield Figure("Time saved a call by putting the text first", 100 * (1 - a_call[0] / a_call[1]), "%")


def _grid(model: str, trials: int) -> Iterator[Figure | str]:
    requested = ExperimentRequest(_SUBJECT, [model], _recipes(), trials=trials, decoys=_DECOYS, key=_KEY)
    experiment = _finished(replace(requested, most_items=_MOST_ITEMS))
    results, spent = status.results(experiment), status.progress(experiment)
    yield f"{model}, T = {trials}, lists of up to {experiment.design.most_items} items.\n"
    yield as_markdown(experiment.design, results)
    for result in results:
        stable = [row.item.name for row in result.rows if row.item.standing is ItemStability.STABLE]
        standings = Counter(row.item.standing.value for row in result.rows)
        counts = ", ".join(f"{count} {name}" for name, count in standings.items()) or "no items"
        yield f"- {result.cell}: {counts}. Stable: {'; '.join(stable) or 'none'}."
    yield ""
    yield Figure(
        "Cells with a well-formed survey", sum(r.malformed_surveys < trials for r in results), at_least=6
    )
    yield Figure("Calls", spent.calls)
    yield Figure("Tokens written", status.calls_of(experiment).aggregate(all=Sum("reply_tokens"))["all"])
    yield Figure("Time in calls", spent.seconds / 60, "min")


def _finished(requested: ExperimentRequest) -> Experiment:
    """The experiment of this design: an earlier one goes on where it stopped."""
    user = administrator()
    # A design holds its text and its models' digests, so the key need not.
    name = keyed(_PROJECT, __name__)
    project = Project.objects.filter(name=name).first() or create_project(
        user=user, name=name, entity=_SUBJECT
    )
    if settings.PROVISION_MODELS:
        provisioning.provide(requested.models)
    # One that a killed benchmark left running would share the model server, and spoil the times.
    for other in Experiment.objects.filter(state=Experiment.State.RUNNING):
        services.cancel(user=user, experiment=other)
    plan = planning.plan(user=user, project=project, requested=requested)
    experiment = next((each for each in project.experiments.all() if each.design == plan.design), None)
    if experiment is None:
        say(status.forecast(planning.estimate(plan.design)))
        # Again, to displace the opening of the text that the estimate left in the server's cache.
        experiment = services.start(
            user=user, plan=planning.plan(user=user, project=project, requested=requested)
        )
    experiments.finish(user, experiment)
    return experiment


def _recipes() -> str:
    for path in sorted(_ARTICLES.glob("*.txt")):
        _, found, rest = path.read_text(encoding="utf-8").partition("Appendix 1: Recipe Text")
        if found:
            return rest.partition("Appendix 2:")[0].strip()
    raise UserError(f"This benchmark needs the LARC apple-pie report, as a text file in {_ARTICLES}.")
