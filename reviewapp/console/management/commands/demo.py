from typing import Any

from django.core.management import BaseCommand, CommandError
from django.db import transaction

from reviewapp.accounts.models import User
from reviewapp.coding.services import start_run
from reviewapp.console import headless
from reviewapp.demo import task
from reviewapp.errors import UserError
from reviewapp.projects.access import led_by
from reviewapp.projects.examples import save_example
from reviewapp.projects.models import Project
from reviewapp.projects.services import create_project
from reviewapp.stack import terminal
from reviewapp.vocabularies.branches import set_branches


class Command(BaseCommand):
    help = "Add the demo project to a running instance, and start its run."

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            _set_up(headless.administrator())
        except UserError as error:
            raise CommandError(str(error)) from error


def _set_up(user: User) -> None:
    """Every step can be repeated, so a start that was interrupted is finished by the next one."""
    led = led_by(user)
    # By its corpus too, since the project may have been renamed.
    project = (
        led.filter(corpora__name=task.CORPUS).first() or led.filter(name=task.NAME).first() or _create(user)
    )
    if project.runs.exists():
        return
    headless.import_vocabulary(
        user, project, task.ontology(), name=task.VOCABULARY, credit=task.CREDIT, adapt=True
    )
    set_branches(user=user, project=project, codes=[task.BRANCH])
    corpus = headless.import_corpus(user, project, task.POSTS, name=task.CORPUS)
    try:
        with terminal.step("Starting the demo's run"):
            start_run(user=user, corpus=corpus)
    except UserError as error:
        start_run(user=user, corpus=corpus, use_models=False)
        terminal.say(
            f"The demo runs without language models. {error} "
            "When `holdback models` has got them, start a new run from the project's page."
        )


@transaction.atomic
def _create(user: User) -> Project:
    project = create_project(user=user, name=task.NAME, entity=task.ENTITY, guidelines=task.GUIDELINES)
    for text, mentions in task.examples().items():
        save_example(user=user, project=project, text=text, mentions=mentions)
    return project
