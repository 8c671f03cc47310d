"""Making Ollama split text as the starter models were trained to have it split."""

import json
from pathlib import Path

# Ollama's importer knows a pre-tokenizer only by its pattern, and does not know SmolLM2's. It falls back to
# one that cuts JSON's punctuation apart, and the models then garble their quotes. It does know Qwen2's,
# which with SmolLM2's merges gives the same tokens, but for a run of line breaks here and there.
_KNOWN_PATTERN = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*"
    r"|\s*[\r\n]+|\s+(?!\S)|\s+"
)


def recognisable(file: Path, folder: Path) -> Path:
    """The file itself, or for a tokenizer, a copy in `folder` that Ollama recognises."""
    if file.name != "tokenizer.json":
        return file
    split = {"type": "Split", "pattern": {"Regex": _KNOWN_PATTERN}, "behavior": "Isolated", "invert": False}
    tokenizer = json.loads(file.read_bytes())
    tokenizer["pre_tokenizer"] = {"type": "Sequence", "pretokenizers": [split]}
    copy = folder / file.name
    copy.write_text(json.dumps(tokenizer))
    return copy
