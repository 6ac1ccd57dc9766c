"""The results and the error of the Python API."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


class MootError(Exception):
    """Any failure of the Python API. Its text is the cause and the fix."""

    def __init__(self, message: str, run: "Run | None" = None) -> None:
        super().__init__(message)
        self.run = run
        """A chat that did not complete, with what was said in it."""


class Fields(dict[str, Any]):
    """A JSON object whose fields are attributes too."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None


class Run(Fields):
    """A run as JSON, the same as from the command line: `run.verdict.decision` or `run["verdict"]`."""


@dataclass(frozen=True)
class ChatResult:
    """A finished chat: its messages, summary, cost and variables."""

    chat_history: list[dict[str, str]]
    summary: str
    cost: Fields
    """`calls`, `input_tokens`, `output_tokens` and `cost_usd`, for every call that the chat made."""
    context_variables: dict[str, Any]
    run: Run


def as_run(report: Mapping[str, Any]) -> Run:
    """Wrap a run's JSON so that its fields are attributes too."""
    return Run({name: _wrapped(value) for name, value in report.items()})


def _wrapped(value: Any) -> Any:
    if isinstance(value, dict):
        return Fields({name: _wrapped(inner) for name, inner in value.items()})
    return [_wrapped(inner) for inner in value] if isinstance(value, list) else value
