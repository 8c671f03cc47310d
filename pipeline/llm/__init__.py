"""Talking to language models: the chat protocol, its back ends and the prompts."""
