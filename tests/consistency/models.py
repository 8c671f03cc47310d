"""A scripted model for the lab's two questions."""

import json
import re
from itertools import cycle

from tests.scripted import Call, Script

POST = "Three weeks on the tablets: bad headaches, some nausea and a rash. The joint pain has gone."


class Lister(Script):
    """Gives these surveys in turn, and confirms every item but those in `deny`. A string is sent as it is."""

    def __init__(self, surveys, deny=(), presence=None):
        super().__init__()
        self.surveys = cycle(surveys)
        self.presence = presence or (lambda item: item not in deny)

    def answer(self, schema, messages, temperature):
        if "ready" in schema.get("properties", ()):
            return super().answer(schema, messages, temperature)
        kind = "presence" if schema["type"] == "boolean" else "survey"
        self.calls.append(Call(kind, messages[-1], temperature))
        asked = re.search(r'is "(.*)" one of', messages[-1], re.IGNORECASE)
        reply = self.presence(asked[1]) if kind == "presence" else next(self.surveys)
        return reply if isinstance(reply, str) else json.dumps(reply)
