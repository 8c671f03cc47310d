"""A reply's shape, as a server's decoder is given it and as the model is told it."""

import json
from dataclasses import asdict
from typing import Any

from pipeline.llm.chat import Purpose, Request

Schema = dict[str, Any]

_MOST_CHOICES_SHOWN = 6


def messages_with_shape(request: Request, schema: Schema) -> list[dict[str, str]]:
    """Most servers never show the model its schema, and some do not enforce it.

    The shape opens the last message. There the server's cache keeps it, and the question still comes last.
    A test question gets none, so that only an enforced schema passes it.
    """
    messages = [asdict(message) for message in request.messages]
    if request.purpose is not Purpose.PROBE and not request.states_shape:
        shape = _outline(schema, schema.get("$defs", {}))
        messages[-1]["content"] = f"Reply in JSON of this shape: {shape}\n\n{messages[-1]['content']}"
    return messages


def strict(schema: Schema) -> Schema:
    """As OpenAI's strict mode needs it: every key required, no other allowed, and no defaults."""
    changed = {key: value for key, value in schema.items() if key != "default"}
    for key in ("$defs", "properties"):
        if key in schema:
            changed[key] = {name: strict(each) for name, each in schema[key].items()}
    if "items" in schema:
        changed["items"] = strict(schema["items"])
    if "anyOf" in schema:
        changed["anyOf"] = [strict(each) for each in schema["anyOf"]]
    if "properties" in schema:
        changed |= {"required": list(schema["properties"]), "additionalProperties": False}
    return changed


def _outline(schema: Schema, definitions: dict[str, Schema]) -> str:
    """A tenth as long as the schema itself, since on a CPU the prompt is the cost."""
    match schema:
        case {"$ref": reference}:
            return _outline(definitions[reference.rpartition("/")[2]], definitions)
        case {"properties": properties}:
            keys = (f"{json.dumps(name)}: {_outline(each, definitions)}" for name, each in properties.items())
            return "{" + ", ".join(keys) + "}"
        case {"items": item}:
            return f"[{_outline(item, definitions)}, ...]"
        case {"anyOf": options}:
            return " | ".join(_outline(each, definitions) for each in options)
        case {"enum": values}:
            shown = [json.dumps(each, ensure_ascii=False) for each in values]
            return " | ".join(shown if len(shown) <= _MOST_CHOICES_SHOWN else [*shown[:2], "...", shown[-1]])
    return str(schema["type"])
