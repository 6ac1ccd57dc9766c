"""The errors that the database raises."""


class StorageError(Exception):
    """The database cannot be used. The message names the cause and the fix."""


class Unavailable(StorageError):
    """It is locked or full for now. Nothing was written, and trying again is safe."""
