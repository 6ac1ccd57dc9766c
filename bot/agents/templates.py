"""Loads the prompts' words from `prompts/`."""

import tomllib
from dataclasses import dataclass
from importlib.resources import files

SHORT_BELOW = 5000
"""With a budget of fewer characters, the full rules would crowd out the debate."""

_FILES: dict[str, dict[str, dict[str, str]]] = {
    name: tomllib.loads((files("bot.agents") / "prompts" / f"{name}.toml").read_text(encoding="utf-8"))
    for name in ("turn", "verdict", "triage", "pick", "chat", "loop", "poll")
}


@dataclass(frozen=True)
class Templates:
    """The templates of one file. Its `short` table stands in for its `full` one, line by line."""

    name: str
    short: bool = False

    def openings(self, key: str, seat: int = 0, **values: object) -> list[str]:
        """How the built-in model's sentences begin. Of alternatives, each seat gets its own."""
        choices = [line.split("|") for line in _FILES[self.name]["openings"][key].split("/")]
        return [choice[seat % len(choice)].strip().format(**values) for choice in choices]

    def __call__(self, key: str, **values: object) -> str:
        tables = _FILES[self.name]
        table = tables["short"] if self.short and key in tables["short"] else tables["full"]
        return table[key].strip().format(**values)
