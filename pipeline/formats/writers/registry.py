"""The formats that can be written, what each is for, and what each cannot hold."""

from dataclasses import dataclass
from enum import StrEnum
from pkgutil import resolve_name
from typing import cast

from pipeline.formats.writers.folder import Writer


class Format(StrEnum):
    NATIVE = "native"
    CSV = "csv"
    EXCEL = "excel"
    PARQUET = "parquet"
    PUBTATOR = "pubtator"
    BIOC = "bioc"
    BIO = "bio"
    CHAT_QUOTE = "chat-quote"
    CHAT_PICK = "chat-pick"
    PREFERENCES = "preferences"
    TRIPLETS = "triplets"

    @property
    def about(self) -> "About":
        return _ABOUT[self]

    @property
    def writer(self) -> Writer:
        """Imported on first use, so that the web process loads neither Arrow nor the pipeline."""
        return cast(Writer, resolve_name(f"{__package__}.{self.about.function}"))


@dataclass(frozen=True, slots=True)
class About:
    label: str
    function: str
    purpose: str
    row: str
    """What one row of the main file is."""
    omits: str
    needs_text: bool = True
    training: bool = False
    prompts: bool = False
    loads_in_datasets: bool = True


_TABLE = "A row a mention, and a table of documents."
_TABLE_OMITS = (
    "The menu's names and scores, single votes, the judge's reason, what the person was shown, notes."
)
_TRAINING_OMITS = "Who decided, verdicts, metadata and notes."

_ABOUT = {
    Format.NATIVE: About(
        "JSON Lines",
        "native:write",
        "A document a line, with everything. Holdback can import it again.",
        "document",
        "",
        needs_text=False,
    ),
    Format.CSV: About("CSV", "delimited:write", _TABLE, "mention", _TABLE_OMITS, needs_text=False),
    Format.EXCEL: About(
        "Excel",
        "excel:write",
        "A sheet of mentions and a sheet of documents.",
        "mention",
        _TABLE_OMITS,
        needs_text=False,
        loads_in_datasets=False,
    ),
    Format.PARQUET: About(
        "Parquet",
        "parquet:write",
        "The same tables, typed, for DataFrames.",
        "mention",
        _TABLE_OMITS,
        needs_text=False,
    ),
    Format.PUBTATOR: About(
        "PubTator",
        "pubtator:write",
        "Text with offsets and codes.",
        "document",
        "Status (held records look like any other), who decided, menus, verdicts, metadata, "
        "and which text is complete.",
        loads_in_datasets=False,
    ),
    Format.BIOC: About(
        "BioC XML",
        "bioc_xml:write",
        "Text with offsets, codes and status.",
        "document",
        "What the run had said, menus, verdicts, and which text is complete.",
        loads_in_datasets=False,
    ),
    Format.BIO: About(
        "BIO tokens",
        "bio:write",
        "Trains a tagger, from text marked complete.",
        "sentence",
        f"Text that is not marked complete, the gaps in a mention in parts, and menus. {_TRAINING_OMITS}",
        training=True,
    ),
    Format.CHAT_QUOTE: About(
        "Chat pairs: quote",
        "chat:write_quotes",
        "Teaches a model to find mentions, from text marked complete.",
        "conversation",
        f"Text that is not marked complete, the gaps in a mention in parts, and codes. {_TRAINING_OMITS}",
        training=True,
        prompts=True,
    ),
    Format.CHAT_PICK: About(
        "Chat pairs: pick",
        "chat:write_picks",
        "Teaches a model to choose from the menu.",
        "conversation",
        f"Codes and offsets. A concept that was not on the menu becomes “None of these”. {_TRAINING_OMITS}",
        training=True,
        prompts=True,
    ),
    Format.PREFERENCES: About(
        "Preference pairs",
        "preferences:write",
        "The person's answer against the model's, for DPO.",
        "pair",
        f"Codes and offsets, and quotes in text that is not marked complete. {_TRAINING_OMITS}",
        training=True,
        prompts=True,
    ),
    Format.TRIPLETS: About(
        "Triplets",
        "triplets:write",
        "Trains an encoder, with the menu's wrong lines as negatives.",
        "triplet",
        f"Codes, offsets, context, and all but five wrong lines of each menu. {_TRAINING_OMITS}",
        training=True,
    ),
}
