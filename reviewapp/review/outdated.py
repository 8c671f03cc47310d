"""Runs from before a change of release or branches, and their menus as the desk shows them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from pipeline.records import MenuLine, Record
from reviewapp.projects.models import Project
from reviewapp.review import lines
from reviewapp.runs.models import Run
from reviewapp.vocabularies import succession
from reviewapp.vocabularies.models import Vocabulary


@dataclass(frozen=True, slots=True)
class Outdated:
    """Which of the codes on a mention and its menu a decision can still have."""

    usable: set[str]
    unusable: set[str]
    fates: list[succession.Fate]
    """Of the unusable codes that the mention itself has."""

    def leading(self, codes: Sequence[str]) -> tuple[str, ...]:
        """What Enter should accept in place of these codes: their replacements, where they have any."""
        replaced = {fate.code: fate.replacement for fate in self.fates}
        return tuple(filter(None, (replaced.get(code, code) for code in codes)))

    def mend(self, record: Record) -> Record:
        """For showing only. Successors lead its menu, and what cannot be chosen is left out."""
        if not self.unusable:
            return record
        successors = (
            MenuLine(concept.code, concept.name, concept.name, 1.0)
            for fate in self.fates
            for concept in fate.successors
        )
        menu = {line.code: line for line in (*successors, *record.menu) if line.code not in self.unusable}
        renumbered = {code: number for number, code in enumerate(menu, 1)}
        moved = {old: renumbered.get(line.code) for old, line in enumerate(record.menu, 1)}
        own, built_in = record.judgement, record.built_in_judgement
        return replace(
            record,
            menu=tuple(menu.values()),
            judgement=replace(own, line=moved.get(own.line or 0)),
            built_in_judgement=replace(built_in, line=moved.get(built_in.line or 0)),
        )


def is_outdated(run: Run, current: Vocabulary, branches: Sequence[str]) -> bool:
    """Whether the run chose from other concepts than a decision can now have."""
    return run.vocabulary_id != current.pk or set(run.configuration["branches"]) != set(branches)


def around(
    project: Project, current: Vocabulary | None, run: Run | None, record: Record | None, codes: Sequence[str]
) -> Outdated:
    """`codes` are the mention's own. An up-to-date run's menu and answer cost no query."""
    offered = {*(line.code for line in record.menu), *lines.codes_in(record)} if record else set()
    if run and current and not is_outdated(run, current, project.branches):
        unusable = succession.unusable(project, set(codes) - offered)
    else:
        unusable = succession.unusable(project, {*codes, *offered})
    own = [code for code in codes if code in unusable]
    return Outdated({*codes, *offered} - unusable, unusable, succession.fates(project, own))
