"""Finds a model's GGUF file, or makes it once and keeps it."""

import hashlib
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

from filelock import FileLock, Timeout

from bot.models.call import ModelError, Progress

# Four bits a weight is twice as fast on a CPU as eight, and little worse.
_PREFERRED = ("q4_0", "q4_k_m", "q4_k", "q5_k", "q6_k", "q8_0")


def gguf_file(source: str, cache_dir: Path, progress: Progress) -> Path:
    """`source` is an absolute path or a hub name."""
    try:
        if Path(source).is_absolute():
            return _from_disk(Path(source), cache_dir / "models", progress)
        target = cache_dir / "models" / f"{source.replace('/', '--')}.gguf"
        return _cached(target, lambda work: _from_hub(source, work, progress), progress)
    except OSError as error:
        raise ModelError(
            f"Could not prepare the model {source} ({error}). Check that {cache_dir} can be written and "
            "that its disk has room."
        ) from error


def best_gguf(names: Iterable[str]) -> str | None:
    """Leaves out vision adapters, and files that are one part of several."""
    whole = sorted(n for n in names if n.endswith(".gguf") and "mmproj" not in n and "-of-0" not in n)
    preferred = (name for kind in _PREFERRED for name in whole if kind in name.lower())
    return next(preferred, whole[0] if whole else None)


def _from_disk(path: Path, cache: Path, progress: Progress) -> Path:
    if path.is_file():
        return path
    if not path.is_dir():
        raise ModelError(
            f"There is no model at {path}. After `local:`, give a GGUF file, a folder or a hub name "
            "such as HuggingFaceTB/SmolLM2-360M-Instruct.",
            permanent=True,
        )
    files = sorted(file for file in path.iterdir() if file.is_file())
    if ready := best_gguf(file.name for file in files):
        return path / ready
    state = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    digest = hashlib.sha256(repr(state).encode()).hexdigest()[:12]
    return _cached(
        cache / f"{path.name}-{digest}.gguf", lambda work: _convert(path, work, progress), progress
    )


def _cached(target: Path, make: Callable[[Path], Path], progress: Progress) -> Path:
    if target.exists():
        return target
    target.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(target.with_suffix(".lock"))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        progress("Waiting for another process that is fetching the model", 0, None)
        lock.acquire()
    try:
        if not target.exists():
            # Kept after a failure, so that files that were downloaded whole are not downloaded again.
            work = target.with_suffix(".partial")
            work.mkdir(exist_ok=True)
            make(work).replace(target)
            shutil.rmtree(work, ignore_errors=True)
    finally:
        lock.release()
    return target


def _from_hub(name: str, work: Path, progress: Progress) -> Path:
    from bot.models.local import hub
    from bot.models.local.convert import check_architecture

    for repo in (name,) if name.upper().endswith("-GGUF") else (f"{name}-GGUF", name):
        try:
            files = hub.files(repo)
            if ready := best_gguf(files):
                return hub.download(repo, ready, work, progress)
        except ModelError:
            # Not every publisher has a GGUF repository, and some mirrors refuse those that do.
            if repo == name:
                raise
    for file in ("config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja"):
        if file in files:
            hub.download(name, file, work, lambda *step: None)
    check_architecture(work)  # Before gigabytes are fetched in vain.
    for file in files:
        if file.startswith("model") and file.endswith(".safetensors"):
            hub.download(name, file, work, progress)
    return _convert(work, work, progress)


def _convert(folder: Path, work: Path, progress: Progress) -> Path:
    from bot.models.local.convert import convert

    convert(folder, work / "converted.gguf", progress)
    return work / "converted.gguf"
