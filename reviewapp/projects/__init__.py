"""Projects, their roles, settings and documents."""
