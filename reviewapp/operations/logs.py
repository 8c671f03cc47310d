"""One JSON object a line, with no text of any document."""

import logging
import traceback
from datetime import UTC, datetime

import orjson


class JsonLines(logging.Formatter):
    """An exception's message may quote a document, so only its type and its frames are written."""

    def __init__(self, service: str) -> None:
        super().__init__()
        self._service = service

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "service": self._service,
            "logger": record.name,
            "message": record.getMessage(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info and (error := record.exc_info[1]):
            line["exception"] = type(error).__name__
            frames = traceback.extract_tb(record.exc_info[2])
            line["frames"] = [f"{each.filename}:{each.lineno} in {each.name}" for each in frames]
            # Other packages put the exception, or the whole address, into the message's arguments.
            if not record.name.startswith("reviewapp."):
                line["message"] = "An exception was not handled."
        return orjson.dumps(line).decode()
