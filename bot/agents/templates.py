"""Loads the prompts' words from `prompts/`."""

import tomllib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files


class Templates:
    """The templates of one file, by key. Words in braces are filled in."""

    def __init__(self, name: str) -> None:
        self._table = _load(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._table)

    def __call__(self, key: str, **values: object) -> str:
        return self._table[key].strip().format(**values)


@cache
def _load(name: str) -> dict[str, str]:
    return tomllib.loads((files("bot.agents") / "prompts" / f"{name}.toml").read_text(encoding="utf-8"))
