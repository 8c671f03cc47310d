"""The retrievers. Between equal lines, the earlier one wins. A new one is a module and a line here."""

from pipeline.retrievers import exact_names, name_variants, nearest_decisions, nearest_names, precedents
from pipeline.retrievers.protocol import Retriever

RETRIEVERS: list[Retriever] = [
    precedents.RETRIEVER,
    exact_names.RETRIEVER,
    name_variants.RETRIEVER,
    nearest_names.RETRIEVER,
    nearest_decisions.RETRIEVER,
]
