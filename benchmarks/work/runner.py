"""Runs cases side by side and keeps their results. A case can ask Moot, or make one call to the model."""

import asyncio
import json
import os
import sys
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.work.proxy import HELD, Call, Model, Proxy

ROOT = Path(__file__).parents[2]
CHARACTERS_A_TOKEN = 4
"""For a source's own tokens, which no server reports."""
LONGEST_CALL = 3500
"""Seconds. Just under the most that `--round-timeout` takes, so that the proxy's limit comes first."""
_PANEL = ("strategist", "operator", "skeptic")


class NotMeasured(Exception):
    """A case failed for a reason that says nothing about its answer. It is tried again on the next run."""


@dataclass(frozen=True)
class Debate:
    """A run's JSON, its brief if that was asked for, and its calls."""

    run: dict
    brief: str
    calls: list[Call]

    def summary(self, material: Mapping[str, str]) -> dict:
        """Return what every result keeps of a debate."""
        return {
            "calls": sum(call.is_answered for call in self.calls),
            "waves": max((call.wave for call in self.calls), default=0),
            "input_tokens": sum(call.input_tokens for call in self.calls),
            "source_tokens": sum(map(len, material.values())) // CHARACTERS_A_TOKEN,
            "run": self.run,
        }


@dataclass
class Runner:
    """Each case has a folder in `out`, with its `result.json` and its calls."""

    model: Model
    out: Path
    parallel: int = 30
    again: bool = False
    checkout: Path = ROOT
    # Moot gives a source 20 s to be parsed, which thirty processes that start at once would use up.
    _starting: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(os.cpu_count() or 1))

    async def run(self, cases: Mapping[str, Callable[[], Awaitable[dict]]]) -> dict[str, dict]:
        """Return the result of each case that has one, by its name, and say how many have none."""
        slots, results, timed_out, failed = asyncio.Semaphore(self.parallel), {}, [], []

        async def one(name: str) -> None:
            file = self.out / name / "result.json"
            try:
                if self.again or not file.exists():
                    file.unlink(missing_ok=True)
                    async with slots:
                        result = await cases[name]()
                    file.parent.mkdir(parents=True, exist_ok=True)
                    file.with_suffix(".new").write_text(json.dumps(result, indent=1))
                    file.with_suffix(".new").replace(file)
                    print(f"{name}: done", file=sys.stderr)
                results[name] = json.loads(file.read_text())
            except TimeoutError:
                timed_out.append(name)
            except NotMeasured as error:
                failed.append(name)
                print(f"{name}: {error}", file=sys.stderr)

        await asyncio.gather(*map(one, cases))
        print(
            f"{len(results)} of {len(cases)} have a result; {len(timed_out)} timed out, {len(failed)} failed."
        )
        if timed_out or failed:
            print(f"Not scored, and tried again on the next run: {', '.join(sorted(timed_out + failed))}")
        return {name: results[name] for name in cases if name in results}

    async def one_call(self, name: str, request: str, material: Mapping[str, str]) -> dict:
        """Paste the material and the request into one message, with no limit on the answer's length."""
        pasted = [f'<file name="{file}">\n{text}\n</file>' for file, text in material.items()]
        message = {"role": "user", "content": "\n\n".join([*pasted, request])}
        async with Proxy(self.model, self.out / name / "calls").serving() as proxy:
            _, content = await proxy.answer({"model": self.model.name, "messages": [message]})
        _check(proxy)
        text = json.loads(content)["choices"][0]["message"]["content"] or ""
        return {"text": text, "input_tokens": proxy.calls[0].input_tokens}

    async def debate(
        self,
        name: str,
        topic: str,
        material: Mapping[str, str],
        flags: Sequence[str] = (),
        *,
        with_brief: bool = False,
        until_panel: bool = False,
    ) -> Debate:
        """Run a debate with a database of its own. `until_panel` stops it when a panelist is first asked."""
        # The delay keeps back what is asked at the same time as the panel, which nobody would read.
        proxy = Proxy(self.model, self.out / name / "calls", delay=3 if until_panel else 0)
        with TemporaryDirectory() as temporary:
            folder = Path(temporary)
            for file, text in material.items():
                (folder / file).write_text(text, "utf-8")
            if until_panel:
                personas = {persona: {"model": HELD} for persona in _PANEL}
                (folder / "moot.yml").write_text(json.dumps({"personas": personas}))
            words = ["start", "--json", "--topic", topic, "--round-timeout", "3600", *flags]
            words += [word for file in material for word in ("--attach", file)]
            async with proxy.serving():
                run = json.loads(await self._moot(folder, proxy, words))
                if proxy.timed_out or not run["verdict"]:
                    _check(proxy)
                if unread := [source for source in run["sources"] if source["status"] == "unread"]:
                    raise NotMeasured(f"{unread[0]['name']} was not read. {unread[0]['why']}")
                has_brief = with_brief and run["verdict"]
                brief = await self._moot(folder, proxy, ["brief", run["id"]]) if has_brief else ""
        return Debate(run, brief, proxy.calls)

    async def _moot(self, folder: Path, proxy: Proxy, words: Sequence[str]) -> str:
        env = {
            "PATH": os.environ["PATH"],
            "PYTHONPATH": str(self.checkout),
            "PYTHONUTF8": "1",
            "HOME": str(folder),
            "MOOT_DATABASE_URL": f"sqlite:///{folder / 'moot.db'}",
            "OPENAI_BASE_URL": proxy.url,
            "MOOT_MODEL": self.model.name,
        }
        command, pipe = (sys.executable, "-m", "handlers.cli.main", "discussion"), asyncio.subprocess.PIPE
        async with self._starting:
            process = await asyncio.create_subprocess_exec(
                *command,
                *words,
                cwd=folder,
                env=env,
                stdin=asyncio.subprocess.DEVNULL,
                stdout=pipe,
                stderr=pipe,
            )
            output = asyncio.create_task(process.communicate())
            await _until(output, proxy.asked)
        try:
            await _until(output, proxy.stop)
        finally:
            if process.returncode is None:
                process.terminate()  # Moot cancels the run, and still prints it.
        out, err = await output
        if not out.strip():
            raise NotMeasured(f"`moot discussion {words[0]}` printed nothing. {err.decode()[-600:]}")
        return out.decode()


def token_ratio(results: Sequence[dict]) -> str:
    """Say what debates were sent, as the server counted it, over their sources' own tokens."""
    sent, own = (sum(result[key] for result in results) for key in ("input_tokens", "source_tokens"))
    ratios = [result["input_tokens"] / result["source_tokens"] for result in results]
    return (
        f"{sent:,} input tokens for {own:,} of sources: {sent / own:.1f} times "
        f"(from {min(ratios):.1f} to {max(ratios):.1f})"
    )


async def _until(task: asyncio.Task, event: asyncio.Event) -> None:
    waiting = asyncio.create_task(event.wait())
    await asyncio.wait([task, waiting], return_when=asyncio.FIRST_COMPLETED)
    waiting.cancel()


def _check(proxy: Proxy) -> None:
    if proxy.timed_out:
        raise TimeoutError
    if proxy.error:
        raise NotMeasured(f"The model's server said {proxy.error}")
