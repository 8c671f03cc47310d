"""Files for data scientists."""
