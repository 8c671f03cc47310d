"""An uploaded file, as every format sees it."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath
from typing import BinaryIO

import charset_normalizer

from pipeline.formats import limits
from pipeline.formats.report import FormatError

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_SAMPLE_BYTES = 1024**2
_HEAD_CHARACTERS = 64_000
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def storable(text: str) -> str:
    """Text that Postgres can hold. One character replaces one, so offsets stay right."""
    return _UNSTORABLE.sub("\ufffd", text)


@dataclass
class Source:
    file: BinaryIO
    name: str
    keep_misplaced: bool = False

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @property
    def stem(self) -> str:
        return PurePosixPath(self.name).stem

    @property
    def size(self) -> int:
        self.file.seek(0, io.SEEK_END)
        return self.file.tell()

    @cached_property
    def sample(self) -> bytes:
        """The file's first bytes, not cut inside a character."""
        self.file.seek(0)
        sample = bytearray(self.file.read(_SAMPLE_BYTES))
        while not sample[-1:].isascii() and len(sample) < 2 * _SAMPLE_BYTES and (more := self.file.read(2)):
            sample += more
        return bytes(sample)

    @cached_property
    def encoding(self) -> str:
        # With nothing to weigh, the library goes by the byte-order mark, then by what decodes. Its
        # statistics take some valid UTF-8 for Windows-1252, and refuse short files in either.
        match = charset_normalizer.from_bytes(
            self.sample,
            steps=1,
            chunk_size=1,
            threshold=100,
            cp_isolation=_ENCODINGS,
            preemptive_behaviour=False,
        ).best()
        if match is None:
            raise self._undecodable()
        return match.encoding

    @cached_property
    def head(self) -> list[str]:
        """The opening lines, by which a format knows its files. The last may be cut short."""
        text = self.sample.decode(self.encoding).removeprefix("\ufeff")
        return io.StringIO(text[:_HEAD_CHARACTERS], newline="").readlines()

    def lines(self) -> Iterator[str]:
        """Every line from the start, with the line end that it has in the file."""
        encoding = "utf_8_sig" if self.encoding == "utf_8" else self.encoding
        self.file.seek(0)
        text = io.TextIOWrapper(self.file, encoding, newline="")
        try:
            for number, line in enumerate(iter(lambda: text.readline(limits.LINE_CHARACTERS + 1), ""), 1):
                if len(line) > limits.LINE_CHARACTERS:
                    raise FormatError(
                        f"Line {number:,} of {self.name} is longer than the limit of "
                        f"{limits.LINE_CHARACTERS:,} characters. Put one document or concept on each line."
                    )
                yield line
        except UnicodeDecodeError:
            raise self._undecodable() from None
        finally:
            # The file is the caller's, and a wrapper closes what it still holds.
            if not text.closed:
                text.detach()

    def _undecodable(self) -> FormatError:
        return FormatError(
            f"{self.name} is not text in one of UTF-8, UTF-16 or Windows-1252 throughout. "
            "Save it as UTF-8 and try again."
        )
