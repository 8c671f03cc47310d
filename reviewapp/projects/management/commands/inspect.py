import io
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any, BinaryIO

from django.core.management.base import BaseCommand, CommandError
from django.template.defaultfilters import pluralize

from pipeline.formats import FormatError, Report, native, read_corpus, read_vocabulary


class Command(BaseCommand):
    help = "Print what an import would read from a file, as JSON Lines."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path, help="a corpus, or a vocabulary")
        kind = parser.add_mutually_exclusive_group()
        kind.add_argument("--vocabulary", action="store_true", help="read the file as a vocabulary")
        kind.add_argument("--type", metavar="LABEL", default="", help="keep one entity type of a corpus")

    def handle(self, *args: Any, **options: Any) -> None:
        path, report = options["file"], Report()
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")
        try:
            file = path.open("rb")
        except OSError as error:
            raise CommandError(f"Cannot open {path}: {error.strerror}.") from error
        with file:
            try:
                if options["vocabulary"]:
                    read = self._print_concepts(file, path.name, report)
                else:
                    read = self._print_documents(file, path.name, report, options["type"])
            except FormatError as error:
                raise CommandError(str(error)) from error
        origin = f"{report.format}, version {report.version}" if report.version else report.format
        warnings = _count(report.problem_count - report.skipped, "warning")
        summary = f"Read {read} ({origin}); {report.skipped:,} skipped, {warnings}."
        for line in (*report.notes, *report.problem_lines(), summary):
            self.stderr.write(line, style_func=str)

    def _print_concepts(self, file: BinaryIO, name: str, report: Report) -> str:
        concepts = names = retired = 0
        for concept in read_vocabulary(file, name, report):
            self.stdout.write(native.concept_line(concept))
            concepts += 1
            names += len(concept.names)
            retired += not concept.active
        return f"{_count(concepts, 'concept')}, {retired:,} of them retired, with {_count(names, 'name')}"

    def _print_documents(self, file: BinaryIO, name: str, report: Report, label: str) -> str:
        documents = mentions = 0
        for document in read_corpus(file, name, report, label=label):
            self.stdout.write(native.document_line(document))
            documents += 1
            mentions += len(document.annotations or ())
        return f"{_count(documents, 'document')} with {_count(mentions, 'mention')}"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{pluralize(number)}"
