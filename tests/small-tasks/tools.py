"""How each tool is started. Each is looked for on PATH."""

import json
from collections.abc import Callable
from pathlib import Path

MODEL = "smollm3-3b"
WINDOW = 8192
PATIENCE_SECONDS = 86400

Launch = tuple[list[str], dict[str, str]]


def write_json(path: Path, value: object) -> str:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))
    return str(path)


def emendo(words: str, _files: list[str], url: str, home: Path) -> Launch:
    """Default settings. It is given no file: finding them is part of what is measured."""
    return ["emendo", "run", "--yes", words], {
        "EMENDO_HOME": str(home),
        "EMENDO_MODEL": f"compatible/{MODEL}",
        "EMENDO_BASE_URL": url,
        "EMENDO_CONTEXT_WINDOW": str(WINDOW),
    }


def pi(words: str, files: list[str], url: str, home: Path) -> Launch:
    """Its default tools, with `files` attached to the message."""
    model = {"id": MODEL, "contextWindow": WINDOW, "maxTokens": 2048}
    provider = {"baseUrl": url, "api": "openai-completions", "apiKey": "none", "models": [model]}
    write_json(home / ".pi/agent/models.json", {"providers": {"local": provider}})
    # Its default reserve for compaction is larger than the window.
    settings = {"compaction": {"enabled": False}, "httpIdleTimeoutMs": 0}
    write_json(home / ".pi/agent/settings.json", settings)
    command = ["pi", "--model", f"local/{MODEL}", "-p", *(f"@{file}" for file in files), words]
    return command, {"PI_OFFLINE": "1", "PI_SKIP_VERSION_CHECK": "1", "PI_TELEMETRY": "0"}


def aider(words: str, files: list[str], url: str, home: Path) -> Launch:
    """The whole-file format, its default for weak models, with `files` in the chat.

    Its repository map and its lint-and-retry stay on.
    """
    model = f"openai/{MODEL}"
    facts = {"max_input_tokens": WINDOW, "litellm_provider": "openai", "mode": "chat"}
    off = "analytics check-update show-release-notes gitignore detect-urls auto-commits pretty"
    command = [
        *("aider", "--model", model, "--edit-format", "whole", "--yes-always"),
        *("--model-metadata-file", write_json(home / "models.json", {model: facts})),
        *("--timeout", str(PATIENCE_SECONDS), "--no-show-model-warnings", "--no-fancy-input"),
        *(f"--no-{feature}" for feature in off.split()),
        *("--message", words, *files),
    ]
    variables = {"OPENAI_API_BASE": url, "OPENAI_API_KEY": "none"}
    return command, variables | {"LITELLM_LOCAL_MODEL_COST_MAP": "True"}


TOOLS: dict[str, Callable[[str, list[str], str, Path], Launch]] = {
    "emendo": emendo,
    "pi": pi,
    "aider": aider,
}
