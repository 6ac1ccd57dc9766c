"""Your own function says who speaks. None ends the talk."""

import asyncio

from moot import discuss


def skeptic_answers_everyone(messages: list[dict[str, str]], eligible: list[str]) -> str | None:
    heard = [message["name"] for message in messages[1:]]
    if heard and heard[-1] != "Skeptic":
        return "Skeptic"
    return next((name for name in eligible if name not in heard), None)


async def main() -> None:
    run = await discuss("Should we open-source the SDK?", pattern=skeptic_answers_everyone)
    print([turn.name for turn in run.turns], run.verdict.decision)


asyncio.run(main())
