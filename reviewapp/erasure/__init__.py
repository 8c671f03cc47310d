"""Deleting a document, corpus or project, with every copy of its text."""
