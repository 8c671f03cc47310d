"""The job: write a snapshot's files, straight into storage."""

import json
from collections.abc import Callable, Mapping
from contextlib import closing
from functools import lru_cache
from pathlib import Path
from typing import Any

from django.db import transaction
from django.utils import timezone

from pipeline.formats.writers.entries import Proposal
from pipeline.formats.writers.folder import Folder
from reviewapp.coding.freezing import task_of
from reviewapp.errors import UserError
from reviewapp.exports import stored
from reviewapp.exports.card import card
from reviewapp.exports.counting import SelectionCounter
from reviewapp.exports.gathering import Gathering, collecting_by_batch
from reviewapp.exports.isolation import consistent_view
from reviewapp.exports.manifest import file_entry, manifest
from reviewapp.exports.models import Export
from reviewapp.exports.omop_ids import omop_ids
from reviewapp.exports.selection import Selection
from reviewapp.projects import metadata
from reviewapp.projects.entity_types import type_called
from reviewapp.projects.models import Project
from reviewapp.runs.models import Run
from reviewapp.vocabularies import homonyms


def write_export(export: Export) -> None:
    with stored.new_folder(export) as path:
        results = _write(export, path)
        for file in results["files"]:
            (path / file["name"]).chmod(0o600)
        with transaction.atomic():
            export.finish(stored_in=stored.folder_of(export.pk, export.lease), **results)


def _write(export: Export, path: Path) -> dict[str, Any]:
    options, taken_at = export.options, timezone.now()
    with consistent_view(export.project) as last_decision, collecting_by_batch():
        selection = Selection(export.project, options, last_decision, _earlier(export), _types(export))
        # Today's settings, since a model that is trained now will meet the next run's prompts.
        tasks = {each.type_name: task_of(each) for each in selection.types}
        gathering, tally = Gathering(selection, export), SelectionCounter(selection.types)
        keys = metadata.names_in(selection.documents) if options.text else ()
        runs = Run.objects.filter(project__in=selection.types).only("number", "started_at", "configuration")
        # If the writer fails, the entries' cursor must still be closed inside its own transaction.
        with (
            Folder(
                path,
                next(iter(tasks.values())),
                options.text,
                tuple(keys),
                _distinctions(export),
                {name: task for name, task in tasks.items() if name},
                omop_ids(selection.types),
                {run.number: run.started_at for run in runs},
                {run.number: run.config.proposer.name for run in runs if run.config.proposer},
            ) as folder,
            closing(entry for entry in tally.of(gathering)) as entries,
        ):
            options.format.writer(entries, folder)
        contents = manifest(
            export,
            selection,
            folder,
            taken_at=taken_at,
            counts=tally.counts()
            | {
                "disputes": sum(each.disputes for each in gathering.types),
                "retired": sum(each.retired for each in gathering.types),
            },
            vocabularies={pk for each in gathering.types for pk in each.vocabularies},
            runs=tally.runs,
            certified=tally.certified,
            shipped=tally.shipped,
        )
    described = {
        "manifest.json": json.dumps(contents, indent=2, ensure_ascii=False) + "\n",
        "README.md": card(export, contents, folder),
    }
    for name, text in described.items():
        (path / name).write_text(text, encoding="utf-8")
    files = contents["files"] + [file_entry(path / name) for name in described]
    return {"taken_at": taken_at, "last_decision": last_decision, "files": files, "manifest": contents}


def _earlier(export: Export) -> Export | None:
    if export.options.since is None:
        return None
    if earlier := export.project.exports.filter(pk=export.options.since).first():
        return earlier
    raise UserError("The earlier snapshot has been deleted. Start another export, since a different one.")


def _distinctions(export: Export) -> Callable[[Proposal], Mapping[str, str]]:
    """From the release of the run that made the menu. The same few names are shared again and again."""
    releases = dict(Run.objects.filter(project__in=export.project.types).values_list("number", "vocabulary"))
    look_up = lru_cache(maxsize=4096)(homonyms.distinctions)

    def of(proposal: Proposal) -> Mapping[str, str]:
        names = {code: name for code, name, *_ in proposal.menu}
        return look_up(releases[proposal.run], homonyms.sharing_a_name(names))

    return of


def _types(export: Export) -> list[Project]:
    project, names = export.project, dict.fromkeys(export.options.types)
    return list(dict.fromkeys(type_called(project, name) for name in names)) or list(project.types)
