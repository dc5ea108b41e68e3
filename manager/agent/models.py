"""Which model answers: any OpenAI-compatible endpoint, and the key that belongs to its address."""

import asyncio
import importlib
import os
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from manager.base import keychain
from manager.base.errors import DeckError
from manager.workspace.settings import Settings

if TYPE_CHECKING:
    from manager.agent.endpoint import Endpoint

OPENAI_URL = "https://api.openai.com/v1"
_SETTING = "model"


class ModelError(DeckError):
    """The endpoint cannot be reached, refused the request or broke off."""

    exit_status = 3


@dataclass(frozen=True)
class ModelChoice:
    base_url: str
    model: str


@dataclass(frozen=True)
class Preset:
    name: str
    base_url: str
    hint: str  # how to get a model there


PRESETS = (
    Preset("Ollama", "http://localhost:11434/v1", "Install Ollama, then run: ollama pull qwen3"),
    Preset("LM Studio", "http://localhost:1234/v1", "Load a model in LM Studio and start its local server."),
    Preset("llama.cpp", "http://localhost:8080/v1", "Run: llama-server --jinja -m MODEL.gguf"),
    Preset("OpenAI", OPENAI_URL, "Enter an API key, or set OPENAI_API_KEY."),
)


def chosen(settings: Settings) -> ModelChoice | None:
    match settings.get(_SETTING):
        case {"base_url": str(base_url), "model": str(model)}:
            return ModelChoice(base_url, model)
    return None


def choose(settings: Settings, choice: ModelChoice, api_key: str | None = None) -> None:
    """Without a key, the one stored for that address stays. It may block on the keychain."""
    choice = checked(choice)
    if key := _checked_key(api_key):
        keychain.put(_key_name(choice.base_url), key)
    settings.set(_SETTING, asdict(choice))


def checked(choice: ModelChoice) -> ModelChoice:
    base_url = checked_url(choice.base_url)
    if not choice.model.strip():
        raise DeckError("Enter the model's name.")
    return ModelChoice(base_url, choice.model.strip())


def checked_url(text: str) -> str:
    """One spelling for each address, since a key is tied to it."""
    try:
        parts = urlsplit(text.strip())
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or not text.strip().isprintable() or " " in text.strip():
        raise DeckError(f"The model's address must be an http or https URL, such as {PRESETS[0].base_url}.")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise DeckError("The model's address cannot hold a password, a ? or a #. Give a key as the API key.")
    path = parts.path.rstrip("/").removesuffix("/chat/completions")
    return f"{parts.scheme}://{parts.netloc.lower()}{path}"


def key_for(base_url: str) -> str:
    """Empty if there is none. It may block on the keychain."""
    base_url = checked_url(base_url)
    inherited = os.environ.get("OPENAI_API_KEY", "") if base_url == OPENAI_URL else ""
    return keychain.get(_key_name(base_url)) or inherited


def forget_key(base_url: str) -> None:
    keychain.delete(_key_name(checked_url(base_url)))


async def list_models(base_url: str, api_key: str | None = None) -> list[str]:
    async with await connect(base_url, api_key) as endpoint:
        return await endpoint.models()


async def connect(base_url: str, api_key: str | None = None) -> "Endpoint":
    """Sends nothing yet. Without a key, it has the one that belongs to the address."""

    def prepare() -> "Endpoint":
        module = importlib.import_module("manager.agent.endpoint")  # `openai` takes half a second
        url = checked_url(base_url)
        endpoint: Endpoint = module.Endpoint(url, _checked_key(api_key) or _checked_key(key_for(url)))
        return endpoint

    return await asyncio.to_thread(prepare)


def _checked_key(text: str | None) -> str:
    key = (text or "").strip()
    if not (key.isascii() and key.isprintable()):
        raise DeckError("The API key has a line break or a character from outside ASCII. Paste it again.")
    return key


def _key_name(base_url: str) -> str:
    return f"model key for {base_url}"
