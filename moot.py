"""Moot's public Python API. The packages `bot`, `handlers` and `storage` are private."""

from importlib.metadata import version

__all__ = ["__version__"]
__version__ = version("moot")
