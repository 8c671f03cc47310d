"""Version 1 of the API: one module a subject, each a thin layer over the services that pages call."""
