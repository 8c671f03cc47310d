"""A project to try Holdback on: forum posts written for it, and the Human Phenotype Ontology."""
