"""Where the checkout and the public data sets are. Only paths belong here: see `keys`."""

from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
DATA = CHECKOUT.parent / "shared" / "data"

NCBI_TRAIN = DATA / "ncbi-disease" / "NCBItrainset_corpus.txt"
NCBI_DEVELOP = DATA / "ncbi-disease" / "NCBIdevelopset_corpus.txt"
NCBI_TEST = DATA / "ncbi-disease" / "NCBItestset_corpus.txt"
BC5CDR_TRAIN = DATA / "bc5cdr" / "CDR_TrainingSet.PubTator.txt"
BC5CDR_DEVELOP = DATA / "bc5cdr" / "CDR_DevelopmentSet.PubTator.txt"
MEDIC_2012 = DATA / "medic" / "medic-2012.tsv"
MEDIC_2017 = DATA / "medic" / "medic-2017.tsv"
HPO = DATA / "hpo" / "hp.obo"
PLACES = DATA / "places" / "places.tsv"
PLACES_TRAIN = DATA / "places" / "train.jsonl"
PLACES_DEVELOP = DATA / "places" / "development.jsonl"
