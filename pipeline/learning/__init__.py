"""Learning from decisions: a memory of wordings, a tagger, a ranker, and a trust score."""
