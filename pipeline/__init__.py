"""The method: from a document's text to coded records. Start reading at `process.py`."""
