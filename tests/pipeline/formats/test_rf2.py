import io
import zipfile

import pytest

from pipeline.formats import FormatError, Report, read_vocabulary
from pipeline.vocabulary import Concept

FULL_NAME, SYNONYM = "900000000000003001", "900000000000013009"
US, GB, PREFERRED, ACCEPTABLE = (
    "900000000000509007",
    "900000000000508004",
    "900000000000548007",
    "900000000000549004",
)
SAME_AS, POSSIBLY, WAS_A = "900000000000527005", "900000000000523009", "900000000000528000"
IS_A, SITE = "116680003", "363698007"
HEADERS = {
    "sct2_Concept_": "definitionStatusId",
    "sct2_Description_": "conceptId typeId term",
    "sct2_TextDefinition_": "conceptId term",
    "sct2_Relationship_": "sourceId destinationId typeId",
    "sct2_StatedRelationship_": "sourceId destinationId typeId",
    "der2_cRefset_Language": "refsetId referencedComponentId acceptabilityId",
    "der2_cRefset_Association": "refsetId referencedComponentId targetComponentId",
}
# Each row is an id, whether it is active, and its kind's own columns.
EDITION = {
    "sct2_Concept_": [("10", 1, "p"), ("20", 1, "p"), ("30", 0, "p"), ("40", 0, "p")],
    "sct2_Description_": [
        ("11", 1, "10", FULL_NAME, "Clinical finding (finding)"),
        ("21", 1, "20", FULL_NAME, "Swelling (of tissue) (finding)"),
        ("22", 1, "20", SYNONYM, "Oedema"),
        ("23", 1, "20", SYNONYM, "Edema"),
        ("24", 1, "20", SYNONYM, '"Dropsy'),
        ("25", 0, "20", SYNONYM, "Withdrawn"),
        ("31", 0, "30", FULL_NAME, "Œdema NOS (finding)"),
    ],
    "sct2_TextDefinition_": [
        ("26", 1, "20", "Fluid in tissue."),
        ("27", 1, "20", "Oedematous."),
        ("28", 0, "10", "Old."),
    ],
    "sct2_Relationship_": [
        ("1", 1, "20", "10", IS_A),
        ("2", 0, "20", "30", IS_A),
        ("3", 1, "20", "40", SITE),
    ],
    "sct2_StatedRelationship_": [("4", 1, "10", "20", IS_A)],
    "der2_cRefset_Language": [
        ("a", 1, GB, "22", PREFERRED),
        ("b", 1, US, "23", PREFERRED),
        ("c", 1, US, "21", PREFERRED),
        ("d", 0, US, "24", PREFERRED),
        ("e", 1, US, "22", ACCEPTABLE),
        ("f", 1, US, "26", PREFERRED),
        ("g", 1, GB, "27", PREFERRED),
    ],
    "der2_cRefset_Association": [
        ("h", 1, POSSIBLY, "30", "10"),
        ("i", 1, SAME_AS, "30", "20"),
        ("j", 1, WAS_A, "40", "10"),
        ("k", 0, SAME_AS, "40", "20"),
    ],
}
CONCEPTS = [
    Concept("10", "Clinical finding"),
    Concept("20", "Edema", ("Oedema", "Swelling (of tissue)", '"Dropsy'), (), ("10",), "Fluid in tissue."),
    Concept("30", "Œdema NOS", active=False, successors=("20", "10")),
    Concept("40", "40", active=False),
]


def files(tables, view="Snapshot", edition="INT", date="20260101", end="\r\n"):
    return {
        f"SnomedCT_{edition}/{view}/{kind}{view}_{edition}_{date}.txt": end.join(
            "\t".join(map(str, row))
            for row in [
                ("id", "effectiveTime", "active", *HEADERS[kind].split()),
                *((key, date, *rest) for key, *rest in rows),
                (),
            ]
        )
        for kind, rows in tables.items()
    }


def read(contents):
    packed, report = io.BytesIO(), Report()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in contents.items():
            archive.writestr(name, content)
    return list(read_vocabulary(packed, "release.zip", report)), report


@pytest.mark.parametrize("end", ["\r\n", "\n"])
def test_a_snapshot_gives_preferred_terms_parents_definitions_and_successors(end):
    concepts, report = read(files(EDITION, end=end))

    assert concepts == CONCEPTS
    assert (report.format, report.version, report.problems) == ("SNOMED CT RF2", "20260101", [])
    assert report.notes == ["Preferred terms are those of US English, then GB English."]


def test_full_and_delta_folders_and_what_a_mac_adds_change_nothing():
    other = {
        "sct2_Concept_": [("20", 0, "p"), ("99", 1, "p")],
        "sct2_Description_": [("9", 1, "99", SYNONYM, "No")],
    }
    litter = {
        "__MACOSX/Snapshot/._sct2_Concept_Snapshot_INT_20260101.txt": "\0\5\26",
        "Readme_en.txt": "Hello",
    }
    later = {"date": "20270101"}

    concepts, report = read(
        files(other, "Full", **later) | files(EDITION) | files(other, "Delta", **later) | litter
    )

    assert (concepts, report.version) == (CONCEPTS, "20260101")


def test_an_extension_brings_its_own_terms_and_its_newer_rows_count():
    national = {
        "sct2_Concept_": [("10", 0, "p")],
        "sct2_Description_": [("29", 1, "20", SYNONYM, "Ödem"), ("24", 0, "20", SYNONYM, '"Dropsy')],
        "der2_cRefset_Language": [("z", 1, "46011000052107", "29", PREFERRED)],
    }
    older = {"sct2_Concept_": [("20", 0, "p")]}

    (finding, oedema, *_), report = read(
        files(national, edition="SE", date="20260531")
        | files(EDITION)
        | files(older, edition="X", date="20200101")
    )

    assert (finding.active, oedema.active, report.version) == (False, True, "20260531")
    assert oedema.names == ("Ödem", "Edema", "Oedema", "Swelling (of tissue)")


def test_what_a_release_lacks_is_said():
    bare = {
        "sct2_Concept_": [("20", 1, "p"), ("50", 1, "p")],
        "sct2_Description_": EDITION["sct2_Description_"],
    }

    concepts, report = read(files(bare))

    assert [each.name for each in concepts] == ["Swelling (of tissue)", "50"]
    for said in ("no language reference set", "no hierarchy", "2 concepts that it does not hold"):
        assert said in " ".join(report.notes)
    assert [(each.place, each.skipped) for each in report.problems] == [("concept 50", False)]


def test_a_broken_row_is_reported_with_its_place():
    concepts, report = read(files(EDITION | {"sct2_Concept_": [("10", 1, "p"), ("20", 1)]}))

    assert concepts == CONCEPTS[:1]
    assert report.problems[0].place == "sct2_Concept_Snapshot_INT_20260101.txt, line 3"


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (files(EDITION, "Delta"), "no sct2_Concept_Snapshot file"),
        (files({"sct2_Concept_": []}), "no sct2_Description_Snapshot file"),
        (
            {name: text.replace("term", "words") for name, text in files(EDITION).items()},
            'lacks the columns "term"',
        ),
        (dict.fromkeys(files(EDITION), ""), "lacks the columns"),
    ],
)
def test_a_release_that_cannot_be_read_names_the_cause(contents, message):
    with pytest.raises(FormatError, match=message):
        read(contents)


def test_one_file_of_a_release_is_not_taken_for_a_table():
    name, text = list(files(EDITION).items())[1]

    with pytest.raises(FormatError, match="Use the release's ZIP"):
        list(read_vocabulary(io.BytesIO(text.encode()), name, Report()))


def test_the_published_sample_has_its_stated_counts(shared):
    root = shared / "data/formats/rf2"

    concepts, report = read({str(path.relative_to(root)): path.read_bytes() for path in root.rglob("*.*")})

    by_code = {concept.code: concept for concept in concepts}
    retired = {concept.code: concept.successors for concept in concepts if not concept.active}
    assert (len(concepts), report.version, report.skipped) == (103, "20180731", 0)
    assert [each.place for each in report.problems] == ["concept 762705008"]
    assert retired == {"118225008": ("118222006", "250171008", "413350009"), "246188002": ("404684003",)}
    assert (by_code["131148009"].name, by_code["131148009"].parents) == ("Bleeding", ("404684003",))
