"""What reading a file has to tell its user, besides the documents or concepts."""

from dataclasses import dataclass, field, replace

from pipeline.formats.limits import LISTED_PROBLEMS

_LISTED_NOTES = 20


class FormatError(Exception):
    """The file cannot be read. The message is for its user: it names the cause and the fix."""


@dataclass(frozen=True, slots=True)
class Problem:
    place: str
    """Where in the file, such as `line 12`."""
    cause: str
    skipped: bool
    """Whether the row, document or mention was left out, rather than kept with a warning."""

    def __str__(self) -> str:
        return f"{self.place}: {self.cause} ({'skipped' if self.skipped else 'kept'})"


@dataclass(slots=True)
class Report:
    """Filled in as a file is read, and complete once its iterator has ended."""

    format: str = ""
    version: str = ""
    """The release that the file says it is, such as an ontology's `data-version`."""
    problems: list[Problem] = field(default_factory=list)
    """The first problems only; `problem_count` and `skipped` count them all."""
    problem_count: int = 0
    skipped: int = 0
    notes: list[str] = field(default_factory=list)
    """Sentences about how the whole file was understood, such as which column is the text."""
    columns: list[str] = field(default_factory=list)
    """A table's headings, or the names of a JSON object's fields. Of several files, the first one's."""
    roles: dict[str, str] = field(default_factory=dict)
    """The column that was read for each role."""
    tabular: bool = False
    sheets: list[str] = field(default_factory=list)
    sheet: str = ""

    def skip(self, place: str, cause: str) -> None:
        self.skipped += 1
        self._add(Problem(place, cause, skipped=True))

    def warn(self, place: str, cause: str) -> None:
        self._add(Problem(place, cause, skipped=False))

    def _add(self, problem: Problem) -> None:
        self.problem_count += 1
        if len(self.problems) < LISTED_PROBLEMS:
            self.problems.append(problem)

    def absorb(self, part: "Report", name: str) -> None:
        """Take over what has been said so far of one file among several."""
        if part.format not in self.format.split(", "):
            self.format = ", ".join(filter(None, (self.format, part.format)))
        self.version = self.version or part.version
        if not self.columns:
            self.columns, self.roles, self.tabular = part.columns, part.roles, part.tabular
            self.sheets, self.sheet = part.sheets, part.sheet
        self.skipped += part.skipped
        self.problem_count += part.problem_count
        room = part.problems[: LISTED_PROBLEMS - len(self.problems)]
        self.problems += [replace(problem, place=f"{name}, {problem.place}") for problem in room]
        self.notes += [f"{name}: {note}" for note in part.notes][: max(0, _LISTED_NOTES - len(self.notes))]
        part.problems, part.notes, part.problem_count, part.skipped = [], [], 0, 0

    def problem_lines(self) -> list[str]:
        """The problems as a terminal shows them."""
        unlisted = self.problem_count - len(self.problems)
        return [*map(str, self.problems), *([f"and {unlisted:,} more problems"] if unlisted else [])]

    def nothing_read(self, name: str, things: str) -> FormatError:
        first = next((problem for problem in self.problems if problem.skipped), None)
        if first is None:
            return FormatError(f"{name} holds no {things}. Check that it is the right file.")
        return FormatError(f"No {things} could be read from {name}. At {first.place}, {first.cause}.")


def shown(value: object, width: int = 60) -> str:
    """A value from a file, made short, printable and storable for a message."""
    text = str(value)
    visible = "".join(letter if letter.isprintable() else " " for letter in text[:width])
    return f'"{visible}…"' if len(text) > width else f'"{visible}"'


def listed(values: list[str], most: int = 20) -> str:
    more = f" and {len(values) - most:,} more" if len(values) > most else ""
    return ", ".join(shown(value) for value in values[:most]) + more
