"""Has Slack's `blocks.validate` check the samples. It shows nothing to anyone."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from bot.errors import Refusal
from bot.slack.api import SlackApi
from bot.slack.errors import Refused, SlackError
from handlers.doctor.checks import REPORT_IT, Finding
from handlers.doctor.samples.scene import Sample

AT_ONCE = 3
MOST_NAMED = 5
_INVALID = (
    "invalid_arguments",
    "invalid_blocks",
    "invalid_blocks_format",
    "invalid_message",
    "invalid_view",
    "msg_blocks_too_long",
)


async def validated(api: SlackApi, samples: Sequence[Sample], until: float) -> Finding:
    """Check as many as Slack's rate limit, which is not published, lets through by `until`."""
    waiting, passed, faults = iter(samples), list[Sample](), list[str]()

    async def work() -> None:
        for sample in waiting:
            given = {"message" if sample.kind == "message" else "view": sample.payload}
            try:
                await api.call("blocks.validate", paced=False, check=None, **given)
                passed.append(sample)
            except Refused as refused:
                if refused.code not in _INVALID:
                    raise
                faults.append(f"{sample.name} ({'; '.join(refused.reasons[:2]) or refused.code})")

    failure = None
    try:
        with suppress(TimeoutError):
            async with asyncio.timeout_at(until), asyncio.TaskGroup() as workers:
                for _ in range(AT_ONCE):
                    workers.create_task(work())
    except* SlackError as errors:
        failure = errors.exceptions[0]
    if failure:
        # Before Python 3.11.4, what is raised inside `except*` is put in a group again.
        raise failure
    if faults:
        named = ", ".join([*dict.fromkeys(faults)][:MOST_NAMED])
        raise Refusal(f"Slack refuses {len(faults)} of {len(samples)}: {named}. Upgrade Moot. {REPORT_IT}")
    if not passed:
        raise TimeoutError
    if len(passed) < len(samples):
        return "note", f"Slack accepts {len(passed)} of {len(samples)}, and was too slow to check the rest."
    return f"Slack accepts all {len(samples)}"
