"""Which model names mean the built-in model, and where its weights are."""

import os.path
import re
from pathlib import Path

BUILT_IN = "HuggingFaceTB/SmolLM3-3B"
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")


def source_of(model: str, bare_paths: bool) -> str | None:
    """An absolute path or a hub name, or None for a model that is served elsewhere."""
    if model in ("local", "local:"):
        return BUILT_IN
    given = model.removeprefix("local:")
    # Path.expanduser raises for an unknown user, and Path.exists for a name that is too long.
    path = Path(os.path.expanduser(given)).absolute()  # noqa: PTH111
    exists = os.path.exists(path)  # noqa: PTH110
    if given != model:
        is_hub_name = _HUB_NAME.fullmatch(given) and not exists and path.suffix != ".gguf"
        return given if is_hub_name else str(path)
    return str(path) if bare_paths and exists and _holds_model(path) else None


def _holds_model(path: Path) -> bool:
    return path.suffix == ".gguf" or (path / "config.json").exists() or any(path.glob("*.gguf"))
