"""The file of finished trials, which is what lets an evaluation resume."""

import os
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from bot.errors import Refusal
from bot.evaluation.trial import Trial

_START = b'{"key":"'


class ResultsFile:
    """The finished trials, a line each. Lines are only added, and one that was cut short is passed over."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.trials: dict[str, Trial] = {}
        try:
            with path.open("a+b") as file:
                file.seek(0)
                for line in file:
                    self._read(line.removeprefix(b"\xef\xbb\xbf").strip())
        except OSError as error:
            raise self._unwritable(error) from None

    def add(self, trial: Trial) -> None:
        self.trials[trial.key] = trial
        try:
            with self.path.open("a+b") as file:
                file.seek(max(0, file.tell() - 1))
                gap = b"" if file.read() in (b"", b"\n") else b"\n"
                file.write(gap + trial.model_dump_json().encode() + b"\n")
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise self._unwritable(error) from None

    def _read(self, line: bytes) -> None:
        if not _START.startswith(line[: len(_START)]):
            raise Refusal(f"`{self.path}` holds something other than results. Give `--results` a new file.")
        with suppress(ValidationError):
            trial = Trial.model_validate_json(line)
            self.trials[trial.key] = trial

    def _unwritable(self, error: OSError) -> Refusal:
        return Refusal(f"`{self.path}` cannot be written ({error.strerror}). Give `--results` another file.")
