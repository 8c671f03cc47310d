"""Files in and out: one module a format. docs/formats.md describes them for users."""

from pipeline.formats.concepts import read_vocabulary
from pipeline.formats.corpus import read_corpus
from pipeline.formats.report import FormatError, Problem, Report

__all__ = ["FormatError", "Problem", "Report", "read_corpus", "read_vocabulary"]
