"""Consistency without an answer key: James Bach's LARC (LLM Aggregated Retrieval Consistency).

A model lists the items of a text several times, and is then asked as often whether each item is there.
`design` says what to ask, `asking` asks it, and `figures` holds the formulas.
"""
