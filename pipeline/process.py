"""One document, from its text to its records. Shipping comes later: see `layers.refusal`."""

from pipeline.config import Mode
from pipeline.context import Context
from pipeline.passes.coded import CodedDocument
from pipeline.passes.deep import deep_pass
from pipeline.passes.first import first_pass
from pipeline.passes.study import study_pass


def process(context: Context, *, first_pass_only: bool = False) -> CodedDocument:
    config = context.config
    if config.reader and not config.has_deep_pass:
        return study_pass(context)
    first, context = first_pass(context)
    if first_pass_only or not config.has_deep_pass:
        return first
    return (study_pass if config.mode is Mode.STUDY else deep_pass)(context, first.records)
