"""The counts that each data set's SOURCE.md gives."""

import pytest

from pipeline.vocabulary import Vocabulary, code_spellings
from tests.pipeline.formats.reading import corpus, problems, vocabulary


@pytest.fixture
def load(shared):
    return lambda read, path, **options: read((shared / "data" / path).read_bytes(), path, **options)


def mentions_of(documents):
    return [mention for document in documents for mention in document.annotations]


@pytest.mark.parametrize(
    ("path", "label", "counts"),
    [
        ("ncbi-disease/NCBItrainset_corpus.txt", "", (592, 5145 - 11, 647)),
        ("ncbi-disease/NCBIdevelopset_corpus.txt", "", (100, 787, 170)),
        ("ncbi-disease/NCBItestset_corpus.txt", "", (100, 960, 200)),
        ("bc5cdr/CDR_TrainingSet.PubTator.txt", "Disease", (500, 4182, 664)),
        ("bc5cdr/CDR_TrainingSet.PubTator.txt", "Chemical", (500, 5203, 664)),
        ("bc5cdr/CDR_DevelopmentSet.PubTator.txt", "Disease", (500, 4244, 604)),
        ("bc5cdr/CDR_DevelopmentSet.PubTator.txt", "Chemical", (500, 5347, 659)),
    ],
)
def test_corpora_have_their_documents_mentions_and_codes(load, path, label, counts):
    documents, _ = load(corpus, path, label=label)
    mentions = mentions_of(documents)
    codes = {code_spellings(code)[-1] for mention in mentions for code in mention.codes}
    assert (len(documents), len(mentions), len(codes)) == counts


def test_the_cdr_sample_has_no_problems(load):
    documents, report = load(corpus, "formats/bioc/CDR_sample.gold.PubTator")
    assert (len(documents), len(mentions_of(documents)), report.problems) == (50, 934, [])


def test_the_known_faults_of_ncbi_train_are_reported(load):
    _, report = load(corpus, "ncbi-disease/NCBItrainset_corpus.txt")
    assert problems(report) == [('line 3249 (document "10923035")', False), ("line 4557", True)]
    assert "8528200" in report.problems[1].cause


def test_medic_2012_has_its_names_and_every_ncbi_code(load):
    concepts, report = load(vocabulary, "medic/medic-2012.tsv")
    assert (len(concepts), sum(len(c.names) for c in concepts), report.problems) == (11_915, 76_237, [])
    medic = Vocabulary(concepts)
    assert sum("OMIM:260350" in (concept.code, *concept.alt_codes) for concept in medic) == 2
    for split in ("train", "develop", "test"):
        mentions = mentions_of(load(corpus, f"ncbi-disease/NCBI{split}set_corpus.txt")[0])
        assert [code for mention in mentions for code in mention.codes if not medic.resolve(code)] == []


def test_medic_2017_has_parents_and_definitions(load):
    concepts, report = load(vocabulary, "medic/medic-2017.tsv")
    assert (len(concepts), report.problems) == (11_865, [])
    assert concepts[0].parents == ("MESH:D002872", "MESH:D025063")
    assert any(concept.definition for concept in concepts)


def test_hpo_has_its_terms(load):
    concepts, report = load(vocabulary, "hpo/hp.obo")
    retired = [concept for concept in concepts if not concept.active]
    assert (report.version, report.problems) == ("hp/releases/2025-01-16", [])
    assert (len(concepts), len(retired)) == (19_484, 450)
    assert sum(bool(concept.successors) for concept in retired) == 356
    assert sum(len(concept.alt_codes) for concept in concepts) == 3_832
    assert sum(len(concept.parents) > 1 for concept in concepts) == 3_627
