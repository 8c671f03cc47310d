import json
import os
import signal
from argparse import ArgumentParser
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from pipeline.formats import FormatError
from pipeline.formats.source import Source
from pipeline.measure.consistency import tables
from pipeline.measure.consistency.design import READER, PromptPair
from reviewapp.accounts.models import User
from reviewapp.consistency import planning, services, status
from reviewapp.consistency.models import Experiment
from reviewapp.consistency.planning import ExperimentRequest
from reviewapp.console import experiments
from reviewapp.console.arguments import project_called
from reviewapp.console.headless import administrator
from reviewapp.console.output import write_whole
from reviewapp.errors import UserError
from reviewapp.projects.access import led_by
from reviewapp.projects.models import Project
from reviewapp.projects.services import create_project
from reviewapp.stack import control, provisioning
from reviewapp.stack.database import first_login
from reviewapp.stack.home import Home
from reviewapp.stack.session import running_stack
from reviewapp.stack.terminal import say

_PROJECT = "Command line: consistency"
_FILE_BYTES = 1024**2
_DESIGNING = (
    *("list", "model", "prompts", "pair", "temperature", "trials", "sample", "decoy", "key", "link"),
    *("text_last", "most_items", "seed", "estimate"),
)


class Command(BaseCommand):
    help = "Test how consistently models list the items of a text, with no answer key."
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        source = parser.add_mutually_exclusive_group(required=True)
        source.add_argument("text", metavar="TEXT_FILE", type=Path, nargs="?")
        source.add_argument("--corpus", metavar="NAME", help="sample this corpus of the project")
        source.add_argument("--resume", metavar="N", type=int, help="finish experiment N, or print it again")
        add = parser.add_argument
        add("--list", metavar="WHAT", help='"ingredients of the pie"; by default what the project looks for')
        add("--project", metavar="ID", help="its number or name; by default one kept for this command")
        add("--model", metavar="NAME", nargs="+", action="extend", help="by default the project's reader")
        add("--prompts", metavar="NAME", nargs="+", action="extend", help="soft, hard or reader (soft hard)")
        add(
            "--pair",
            metavar=("SURVEY", "PRESENCE"),
            type=Path,
            nargs=2,
            action="append",
            default=[],
            help="two files with your own questions; may be repeated",
        )
        add("--temperature", metavar="T", type=float, nargs="+", action="extend", help="(0 0.4 0.8)")
        add("--trials", metavar="N", type=int, default=ExperimentRequest.trials, help="(%(default)s)")
        add(
            "--sample",
            metavar="N",
            type=int,
            default=ExperimentRequest.sample,
            help="documents (%(default)s)",
        )
        add("--decoy", metavar="ITEM", nargs="+", action="extend", default=[], help="known to be absent")
        add("--key", metavar="FILE", type=Path, help="an item a line; a | b for alternatives; ? for optional")
        add("--link", action="store_true", help="also merge items by concept of the project's vocabulary")
        add("--text-last", action="store_true", help="put the text after the question, which is slower")
        add(
            "--most-items",
            metavar="N",
            type=int,
            default=ExperimentRequest.most_items,
            help="in a list (%(default)s)",
        )
        add("--seed", metavar="N", type=int, default=ExperimentRequest.seed)
        add("--estimate", action="store_true", help="print the expected calls and time, and start nothing")
        add("--json", action="store_true", help="print JSON in place of Markdown tables")
        add("--out", metavar="FOLDER", type=Path, help=f"also write {', '.join(tables.FILES)} there")

    def handle(self, *args: Any, **options: Any) -> None:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            requested = _experiment_request(options) if options["resume"] is None else None
            if requested is None:
                self._refuse_changes(options)
            if folder := options["out"]:
                folder.mkdir(parents=True, exist_ok=True)
                if not os.access(folder, os.W_OK):
                    raise UserError(f"You may not write to {folder}.")
            with running_stack(models=True, defaults=False):
                first_login(Home(settings.HOLDBACK_HOME))
                self._conduct(administrator(), requested, options)
        except (UserError, FormatError) as error:
            raise CommandError(str(error)) from error

    def _refuse_changes(self, options: dict[str, Any]) -> None:
        """A design is frozen, and to ignore an option would pass its results off as another's."""
        parser = self.create_parser("holdback", "larc")
        if given := [name for name in _DESIGNING if options[name] != parser.get_default(name)]:
            flag = given[0].replace("_", "-")
            raise UserError(f"--{flag} is for a new experiment, and cannot go with --resume.")

    def _conduct(self, user: User, requested: ExperimentRequest | None, options: dict[str, Any]) -> None:
        project = _project(user, options["project"])
        if requested:
            requested = _within(project, requested, options)
            _provide(requested.models)
            plan = planning.plan(user=user, project=project, requested=requested)
            expected = planning.estimate(plan.design)
            forecast = status.forecast(expected)
            if options["estimate"]:
                self.stdout.write(json.dumps(asdict(expected)) if options["json"] else forecast)
                return
            say(forecast)
            experiment = services.start(user=user, plan=plan)
            say(f"If it is interrupted: holdback larc --project {project.pk} --resume {experiment.number}")
        elif found := project.experiments.filter(number=options["resume"]).first():
            experiment = found
        else:
            raise UserError(f"The project {project} has no experiment {options['resume']}.")
        experiments.finish(user, experiment)
        self._report(experiment, options)

    def _report(self, experiment: Experiment, options: dict[str, Any]) -> None:
        design, results = experiment.design, status.results(experiment)
        self.stdout.write((tables.as_json if options["json"] else tables.as_markdown)(design, results))
        advice = f"To try again: holdback larc --project {experiment.project_id} --resume {experiment.number}"
        for name, write in tables.FILES.items() if options["out"] else ():
            encoding = "utf-8-sig" if name.endswith(".csv") else "utf-8"
            write_whole(options["out"] / name, [write(design, results)], advice=advice, encoding=encoding)
        if not any(evidence.lists for result in results for evidence in result.evidence.values()):
            failed = status.calls_of(experiment).filter(item="").exclude(cause="").earliest("pk")
            raise UserError(f"No survey gave a usable list: {failed.failure}.")


def _experiment_request(options: dict[str, Any]) -> ExperimentRequest:
    """What can be refused at once is refused before any service starts."""
    if options["project"] is None:
        if options["corpus"] or options["link"] or READER in (options["prompts"] or ()):
            raise UserError("--corpus, --link and the reader's prompts need --project.")
        if not options["list"]:
            raise UserError('Say what to list, as in --list "ingredients of the pie".')
    own = [
        PromptPair(f"own-{n}", _read(survey).strip(), _read(presence).strip())
        for n, (survey, presence) in enumerate(options["pair"], 1)
    ]
    requested = ExperimentRequest(
        # Both stand in for the project's own, until the database is there to ask.
        subject=options["list"] or "items",
        models=options["model"] or [settings.DEFAULT_READER_MODEL],
        text=_read(options["text"]) if options["text"] else "",
        pairs=options["prompts"] or (() if own else ExperimentRequest.pairs),
        own_pairs=own,
        temperatures=options["temperature"] or ExperimentRequest.temperatures,
        decoys=options["decoy"],
        key=_read(options["key"]) if options["key"] else "",
        text_first=not options["text_last"],
        **{name: options[name] for name in ("sample", "trials", "link", "most_items", "seed")},
    )
    planning.check(requested)
    return requested


def _within(project: Project, requested: ExperimentRequest, options: dict[str, Any]) -> ExperimentRequest:
    corpus = project.corpora.filter(name=options["corpus"]).first() if options["corpus"] else None
    if options["corpus"] and corpus is None:
        names = ", ".join(project.corpora.values_list("name", flat=True)[:20]) or "none"
        raise UserError(f"The project {project} has no corpus {options['corpus']}. It has: {names}.")
    if options["project"] and project.reader_model and not options["model"]:
        requested = replace(requested, models=[project.reader_model])
    if not all(requested.models):
        raise UserError("There is no default language model here. Name one with --model.")
    return replace(requested, corpus=corpus, subject=options["list"] or project.entity)


def _provide(names: Sequence[str]) -> None:
    """Only Holdback's own models are fetched, so that a slip in a name starts no download."""
    if settings.PROVISION_MODELS:
        own = {*settings.STARTER_MODELS, *provisioning.defaults()}
        with control.exclusively(Home(settings.HOLDBACK_HOME), "models"):
            provisioning.provide(name for name in names if name in own)


def _project(user: User, wanted: str | None) -> Project:
    if wanted is not None:
        return project_called(wanted, led_by(user), f"{user.username} leads")
    return led_by(user).filter(name=_PROJECT).first() or create_project(
        user=user, name=_PROJECT, entity="items"
    )


def _read(path: Path) -> str:
    if not path.is_file():
        raise UserError(f"There is no file {path}.")
    if (size := path.stat().st_size) > _FILE_BYTES:
        raise UserError(f"{path} has {size:,} bytes, and a text can have up to {planning.TEXT_BYTES:,}.")
    with path.open("rb") as file:
        text = "".join(Source(file, path.name).lines()).replace("\r\n", "\n") if size else ""
    if not text.strip():
        raise UserError(f"{path} is empty.")
    return text
