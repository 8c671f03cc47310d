"""The pages of a project, one module a subject."""
