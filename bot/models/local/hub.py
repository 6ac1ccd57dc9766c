"""Downloads from the Hugging Face hub."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx2
import huggingface_hub
from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError, OfflineModeIsEnabled
from tqdm import tqdm

from bot.models.call import ModelError, Progress


def files(repo: str) -> list[str]:
    with _explained(repo):
        return huggingface_hub.list_repo_files(repo)


def download(repo: str, file: str, folder: Path, progress: Progress) -> Path:
    label = f"Downloading {repo.partition('/')[2]}"

    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, **options: Any) -> None:
            options.pop("name", None)
            super().__init__(**{**options, "file": io.StringIO(), "disable": False})

        def display(self, *_: Any, **__: Any) -> None:
            if self.total:
                progress(label, int(self.n), int(self.total))

    with _explained(repo):
        return Path(huggingface_hub.hf_hub_download(repo, file, local_dir=folder, tqdm_class=Bar))


@contextmanager
def _explained(repo: str) -> Iterator[None]:
    try:
        yield
    except (HfHubHTTPError, LocalEntryNotFoundError, OfflineModeIsEnabled, httpx2.HTTPError) as error:
        status = error.response.status_code if isinstance(error, HfHubHTTPError) else None
        if status in (401, 403, 404):
            raise ModelError(
                f"The hub does not offer {repo} (HTTP {status}). Check the name, and set HF_TOKEN if the "
                "model is gated.",
                permanent=True,
            ) from error
        raise ModelError(
            f"Could not download {repo} ({type(error).__name__}). Check the network and try again, or fetch "
            "a GGUF file yourself and set MOOT_MODEL=local:FILE.gguf."
        ) from error
