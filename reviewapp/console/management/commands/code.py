import hashlib
import os
import signal
from argparse import ArgumentParser
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.db import connection

from pipeline.documents import Document
from pipeline.formats import FormatError, Report, read_corpus, read_vocabulary
from pipeline.vocabulary import Vocabulary
from reviewapp.accounts.models import User
from reviewapp.coding import services
from reviewapp.console import headless
from reviewapp.console import training as learning
from reviewapp.console.arguments import count
from reviewapp.console.output import write_whole
from reviewapp.corpora.given import store_given_mentions
from reviewapp.errors import UserError
from reviewapp.exports.records import run_lines
from reviewapp.projects.access import led_by
from reviewapp.projects.models import Project
from reviewapp.projects.services import choose_models, create_project, describe_task
from reviewapp.runs.models import Run
from reviewapp.stack.database import first_login
from reviewapp.stack.home import Home
from reviewapp.stack.session import running_stack
from reviewapp.stack.terminal import say
from reviewapp.vocabularies import releases
from reviewapp.vocabularies.branches import set_branches


class Command(BaseCommand):
    help = "Code a corpus against a vocabulary without a browser, and write every record."
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("corpus", metavar="CORPUS", type=Path)
        parser.add_argument("--vocabulary", metavar="FILE", type=Path, required=True)
        parser.add_argument("--entity", metavar="TEXT", required=True, help='what to look for: "diseases"')
        parser.add_argument(
            "--out", metavar="FILE", type=Path, required=True, help="JSON Lines, held records too"
        )
        parser.add_argument("--no-model", action="store_true", help="match names, and call no language model")
        parser.add_argument(
            "--no-adapt", action="store_true", help="do not adapt the encoder to the vocabulary"
        )
        parser.add_argument(
            "--type", metavar="LABEL", default="", help="keep one entity type of an annotated file"
        )
        parser.add_argument(
            "--branch",
            metavar="CODE",
            action="append",
            default=[],
            help="only this concept and its descendants; may be repeated",
        )
        parser.add_argument("--given", action="store_true", help="only link the mentions that the file marks")
        parser.add_argument("--limit", metavar="N", type=count, help="code the first N documents only")
        parser.add_argument(
            "--learn-from", metavar="ANNOTATED", type=Path, help="remember and train on these documents first"
        )
        parser.add_argument("--learn-limit", metavar="N", type=count, help="learn from the first N only")
        parser.add_argument(
            "--calibrate", action="store_true", help="fit the trust score on what was learned from"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            _check_files(options)
            corpus_type = _corpus_type(options)
            _check_contents(options, corpus_type)
            options["branch"] = _branches(options["vocabulary"], options["branch"])
            with running_stack(models=not options["no_model"]):
                first_login(Home(settings.HOLDBACK_HOME))
                run = _run(headless.administrator(), options, corpus_type)
                _write(run, options["out"])
        except (UserError, FormatError) as error:
            raise CommandError(str(error)) from error


def _check_files(options: dict[str, Any]) -> None:
    """What can be refused at once is refused before any service starts."""
    out, training_file = options["out"], options["learn_from"]
    if not training_file and (options["learn_limit"] or options["calibrate"]):
        raise UserError("--learn-limit and --calibrate need --learn-from.")
    if options["calibrate"] and not options["no_model"]:
        raise UserError("--calibrate needs --no-model, since its folds call no language model.")
    if options["calibrate"] and options["given"]:
        raise UserError("--calibrate cannot go with --given, since it fits trust on mentions that are found.")
    for path in filter(None, (options["corpus"], options["vocabulary"], training_file)):
        if not path.is_file():
            raise UserError(f"There is no file {path}.")
        if out.exists() and out.samefile(path):
            raise UserError(f"--out would overwrite {path}. Choose another file.")
    if out.is_dir() or not out.parent.is_dir():
        raise UserError(f"--out must name a file in a folder that exists, and {out} does not.")
    if not os.access(out if out.exists() else out.parent, os.W_OK):
        raise UserError(f"You may not write to {out}.")
    if not options["entity"].strip():
        raise UserError('--entity says what to look for, such as "diseases". It cannot be empty.')


def _corpus_type(options: dict[str, Any]) -> str:
    """With --learn-from, --type may be meant for that file alone: the text to code seldom has marks."""
    corpus, label = options["corpus"], str(options["type"])
    if not (label and options["learn_from"]):
        return label
    with corpus.open("rb") as file:
        documents = read_corpus(file, corpus.name, Report())
        return label if any(mark.label for each in documents for mark in each.annotations or ()) else ""


def _check_contents(options: dict[str, Any], corpus_type: str) -> None:
    next(_documents(options, corpus_type))
    if options["given"] and not any(each.annotations for each in _documents(options, corpus_type)):
        within = " within --limit" if options["limit"] else ""
        raise UserError(f"{options['corpus']} marks no mentions{within}, so --given has nothing to link.")
    if training_file := options["learn_from"]:
        with training_file.open("rb") as file:
            documents = read_corpus(file, training_file.name, Report(), label=options["type"])
            if not any(each.annotations for each in islice(documents, options["learn_limit"])):
                raise UserError(f"{training_file} marks no mentions, so there is nothing to learn from it.")


def _documents(options: dict[str, Any], corpus_type: str) -> Iterator[Document]:
    with options["corpus"].open("rb") as file:
        documents = read_corpus(file, options["corpus"].name, Report(), label=corpus_type)
        yield from islice(documents, options["limit"])


def _branches(path: Path, written: list[str]) -> list[str]:
    """The codes as the vocabulary spells them, in one order."""
    if not written:
        return []
    with path.open("rb") as file:
        vocabulary = Vocabulary(read_vocabulary(file, path.name, Report()))
    codes = set()
    for code in written:
        current = [each.code for each in vocabulary.resolve(code) if each.active]
        if len(current) != 1:
            found = "several concepts" if current else "no current concept"
            raise UserError(f"--branch: {path} has {found} with the code {code!r}.")
        codes.update(current)
    return sorted(codes)


def _run(user: User, options: dict[str, Any], corpus_type: str) -> Run:
    project = _project(user, _project_name(options), options["entity"], models=not options["no_model"])
    vocabulary = headless.import_vocabulary(user, project, options["vocabulary"])
    if options["branch"] and options["branch"] != project.branches:
        set_branches(user=user, project=project, codes=options["branch"])
    path, limit = options["corpus"], options["limit"]
    name = f"{path.stem[:150]} {_fingerprint(path, corpus_type, limit)}"
    corpus = headless.import_corpus(user, project, path, name=name, label=corpus_type, limit=limit)
    if options["given"]:
        store_given_mentions(user=user, corpus=corpus, documents=_documents(options, corpus_type))
    # An earlier command that was killed could not cancel its run. Its model calls are reused.
    for abandoned in project.runs.filter(state=Run.State.RUNNING):
        services.cancel(user=user, run=abandoned)
    headless.wait_for_embedding(vocabulary)
    if _adapts(options):
        releases.use_adapted_encoder(user=user, vocabulary=vocabulary)
        headless.wait_for_adaptation(vocabulary)
    if training_file := options["learn_from"]:
        details = {"name": "Learned from", "label": options["type"], "limit": options["learn_limit"]}
        headless.import_corpus(user, project, training_file, as_corrections=True, **details)
        learning.train_on_everything(user, project)
    if options["calibrate"]:
        learning.calibrate(user, project)
    run = services.start_run(
        user=user, corpus=corpus, use_models=not options["no_model"], given=options["given"]
    )
    headless.see_through(user, run, "Nothing was written. The same command goes on from there.")
    return run


def _adapts(options: dict[str, Any]) -> bool:
    return settings.ADAPT_ENCODER and not options["no_adapt"]


def _project_name(options: dict[str, Any]) -> str:
    """Commands share a project, and so its learner and model calls, only if they would learn the same."""
    vocabulary, training_file = options["vocabulary"], options["learn_from"]
    concepts = _fingerprint(vocabulary, *options["branch"], *([] if _adapts(options) else ["--no-adapt"]))
    if not training_file:
        return f"Command line: {vocabulary.stem[:70]} {concepts}"
    learned = _fingerprint(training_file, options["type"], options["learn_limit"], concepts)
    return f"Command line: {vocabulary.stem[:30]}, {training_file.stem[:38]} {learned}"


def _project(user: User, name: str, entity: str, *, models: bool) -> Project:
    _take_turn(name)
    project = led_by(user).filter(name=name).first() or create_project(user=user, name=name, entity=entity)
    describe_task(user=user, project=project, name=name, entity=entity, guidelines=project.guidelines)
    if models:
        reader, judge = settings.DEFAULT_READER_MODEL, settings.DEFAULT_JUDGE_MODEL
        choose_models(user=user, project=project, reader=reader, second=judge, judge=judge)
    return project


def _take_turn(project: str) -> None:
    """Commands that share a project run one after another. The lock ends with this command's connection."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_try_advisory_lock(hashtextextended(%s, 0))", [project])
        if not cursor.fetchall()[0][0]:
            say("Waiting for another `holdback code` that uses this vocabulary...")
            cursor.execute("SELECT pg_advisory_lock(hashtextextended(%s, 0))", [project])


def _fingerprint(path: Path, *settings: object) -> str:
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256")
    digest.update(repr(settings).encode())
    return digest.hexdigest()[:10]


def _write(run: Run, out: Path) -> None:
    write_whole(out, (f"{line}\n" for line in run_lines(run)), advice="The same command tries again.")
    headless.sum_up(run, f"Wrote {out}.", "The same command tries them again.")
