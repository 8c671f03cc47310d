"""OBO ontologies. fastobo parses a term at a time, so that one bad term loses only itself."""

import re
from collections.abc import Iterator
from dataclasses import replace

import fastobo
from fastobo import term as clauses

from pipeline.formats.report import Report, shown
from pipeline.formats.source import Source
from pipeline.vocabulary import Concept

# A name is taken as proof of a code. Whatever an EXACT or NARROW synonym describes is an instance
# of the term; that is not so for a BROAD or RELATED one, unless the ontology offers it as the
# everyday way to say the term, as HPO does with "Rash" and "Dizziness".
_NAMING_SCOPES = {"EXACT", "NARROW"}
_EVERYDAY = "layperson"
_WITHDRAWN = "obsolete_synonym"
# Published ontologies often break the grammar in lines that we have no use for.
_USED = re.compile(r"(id|name|synonym|alt_id|is_a|def|is_obsolete|replaced_by):")
_STANZA = re.compile(r"\[\w+\]")


def recognises(source: Source) -> bool:
    return source.suffix == ".obo" or "".join(source.head).lstrip().startswith("format-version:")


def read_concepts(source: Source, report: Report) -> Iterator[tuple[str, Concept]]:
    left_out = 0
    for place, lines in _terms(source, report):
        try:
            frame = fastobo.loads("\n".join(["[Term]", *lines, ""]), threads=1)[0]
        except SyntaxError as error:
            line = lines[min(max((error.lineno or 0) - 2, 0), len(lines) - 1)] if lines else ""
            report.skip(place, f"the term is not valid OBO at {shown(line)}")
            continue
        concept = _concept(frame)
        left_out += sum(line.startswith("synonym:") for line in lines) - len(concept.synonyms)
        yield place, concept
    if left_out:
        report.notes.append(f"Synonyms left out as broad, related or withdrawn: {left_out:,}.")


def _terms(source: Source, report: Report) -> Iterator[tuple[str, list[str]]]:
    stanza, place, lines = "", "", list[str]()
    for number, raw in enumerate(source.lines(), 1):
        line = raw.strip()
        if opening := _STANZA.match(line):
            if stanza == "[Term]":
                yield place, lines
            stanza, place, lines = opening[0], f"line {number}", []
        elif _USED.match(line):
            lines.insert(0 if line.startswith("id:") else len(lines), line)
        elif not stanza and line.startswith("data-version:"):
            report.version = line.partition(":")[2].strip()
    if stanza == "[Term]":
        yield place, lines


def _concept(frame: clauses.TermFrame) -> Concept:
    concept = Concept(code=str(frame.id), name="")
    synonyms, alt_codes, parents, successors = [], [], [], []
    for clause in frame:
        match clause:
            case clauses.NameClause():
                concept = replace(concept, name=clause.name.strip())
            case clauses.DefClause():
                concept = replace(concept, definition=clause.definition.strip())
            case clauses.IsObsoleteClause():
                concept = replace(concept, active=not clause.obsolete)
            case clauses.SynonymClause():
                kind = str(clause.synonym.type)
                if kind == _EVERYDAY or (clause.synonym.scope in _NAMING_SCOPES and kind != _WITHDRAWN):
                    synonyms.append(clause.synonym.desc.strip())
            case clauses.AltIdClause():
                alt_codes.append(str(clause.alt_id))
            case clauses.IsAClause():
                parents.append(str(clause.term))
            case clauses.ReplacedByClause():
                successors.append(str(clause.term))
    return replace(
        concept,
        # Some ontologies keep nothing of a retired term but its id and what replaces it.
        name=concept.name or ("" if concept.active else concept.code),
        synonyms=tuple(synonyms),
        alt_codes=tuple(alt_codes),
        parents=tuple(parents),
        successors=tuple(successors),
    )
