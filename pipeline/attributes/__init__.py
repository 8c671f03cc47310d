"""A choice for each attribute of a mention: by cues, then by a classifier, then by a language model."""
