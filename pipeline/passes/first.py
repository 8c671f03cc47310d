"""The first pass: every record with a menu, votes and a verdict, and no language model."""

from dataclasses import replace

from pipeline.context import Context
from pipeline.layers.evidence import with_built_in_evidence
from pipeline.layers.vocabulary_check import checked
from pipeline.linking.link import Linker
from pipeline.passes.coded import CodedDocument, in_text_order
from pipeline.readers.reading import read


def first_pass(context: Context) -> tuple[CodedDocument, Context]:
    """The context comes back with what the pass has worked out, for a deep pass to go on from."""
    alone = context.without_models()
    reading = read(alone)
    linker = Linker(alone, reading.mentions)
    context = replace(context, span_probabilities=reading.probabilities, line_features=linker.features)
    records = (checked(context, linker.link(mention)) for mention in reading.mentions)
    return CodedDocument(in_text_order(with_built_in_evidence(context, each) for each in records)), context
