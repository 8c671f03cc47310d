"""Importing a corpus's documents, with their marks as gold or as corrections."""
