"""The prompts' words, which live in `prompts/`."""

import tomllib
from dataclasses import dataclass
from importlib.resources import files

SHORT_BELOW = 5000
"""With a budget of fewer characters, the full rules would crowd out the debate."""

_FILES: dict[str, dict[str, dict[str, str]]] = {
    name: tomllib.loads((files("bot.agents") / "prompts" / f"{name}.toml").read_text(encoding="utf-8"))
    for name in ("turn", "verdict", "triage")
}


@dataclass(frozen=True)
class Wording:
    """A file's `short` table stands in for its `full` one, line by line."""

    name: str
    short: bool = False

    def __call__(self, key: str, **values: object) -> str:
        tables = _FILES[self.name]
        table = tables["short"] if self.short and key in tables["short"] else tables["full"]
        return table[key].strip().format(**values)
