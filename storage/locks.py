"""Which processes are alive. The operating system frees a lock when its holder dies."""

from pathlib import Path

from filelock import FileLock, Timeout

SERVER = "server"
"""The lock of the one server that drives served runs and posts to Slack."""


def lock_folder(database: Path) -> Path:
    folder = database.with_name(f"{database.name}-locks")
    folder.mkdir(exist_ok=True)
    return folder


class Locks:
    def __init__(self, database: Path) -> None:
        self._folder = lock_folder(database)
        self._held: dict[str, FileLock] = {}

    def take(self, name: str) -> bool:
        lock = FileLock(self._folder / name, thread_local=False)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            return False
        self._held[name] = lock
        return True

    def is_held(self, name: str) -> bool:
        if name in self._held:
            return True
        if not (self._folder / name).exists():
            return False
        try:
            # The short wait outlasts another process that is only looking, as this one is.
            with FileLock(self._folder / name, timeout=0.02, poll_interval=0.005):
                return False
        except Timeout:
            return True

    def forget(self, name: str) -> None:
        """Clears away a dead process's file. The server's stays, or two could lock different files."""
        if name != SERVER:
            (self._folder / name).unlink(missing_ok=True)

    def release_all(self) -> None:
        while self._held:
            name, lock = self._held.popitem()
            lock.release()
            self.forget(name)
