"""The errors that the database raises."""


class StorageError(Exception):
    """The database cannot be used. The message names the cause and the fix."""


class Unavailable(StorageError):
    """It is locked or full for now. Nothing was written, and trying again is safe."""


def how_to_install(extra: str) -> str:
    """Say how to add one of Moot's extras, whether it was installed from a folder, a wheel or git."""
    return f"Install Moot again with its `{extra}` extra, as in: uv tool install 'moot[{extra}] @ ITS_SOURCE'"


class ReaderInTheWay(Exception):
    """A long read, such as a backup, still needs what a purge would clear."""
