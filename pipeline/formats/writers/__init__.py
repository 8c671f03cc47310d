"""Writing exports: one module a format. docs/exports.md describes them for users."""
