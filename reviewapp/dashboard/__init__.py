"""A project's own pages: its overview, corpora, vocabulary, settings and members."""
