"""Finds the provider that a model spec such as `ollama:qwen3` names."""

import os

from docshelf.assistant.providers.base import Provider
from docshelf.assistant.providers.claude import Anthropic
from docshelf.assistant.providers.cloud import Bedrock, Vertex
from docshelf.assistant.providers.ollama import Ollama
from docshelf.assistant.providers.openai_compatible import OpenAI
from docshelf.errors import ModelError

DEFAULT_MODEL = "claude-sonnet-5-6"
PROVIDERS: dict[str, type[Provider]] = {
    provider.name: provider for provider in (Anthropic, Bedrock, Vertex, OpenAI, Ollama)
}

Model = str | Provider | None


def provider_for(model: Model) -> Provider:
    """Imports no SDK and makes no request."""
    if isinstance(model, Provider):
        return model
    spec = (model or os.environ.get("DOCSHELF_MODEL", "")).strip() or DEFAULT_MODEL
    name, model_id = spec.split(":", 1) if ":" in spec else ("anthropic", spec)
    if name.lower() not in PROVIDERS or not model_id or model_id in PROVIDERS:
        raise ModelError(f"{spec!r} names no model. Write PROVIDER:ID, with one of {', '.join(PROVIDERS)}.")
    return PROVIDERS[name.lower()](model_id)
