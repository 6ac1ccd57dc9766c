"""`moot.discuss`: a debate from Python."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from bot.debates import starts
from bot.debates.starts import Request
from bot.discussion.report import full_report
from bot.errors import Refusal
from bot.sources.given import attachment
from bot.tools.functions import Function
from handlers.python.agent import Agent
from handlers.python.arguments import add_python_rules, as_flags
from handlers.python.results import Run, as_run
from handlers.python.session import session


async def discuss(
    topic: str,
    *,
    panelists: Sequence[Agent | str] | None = None,
    judge: Agent | str | None = None,
    rounds: int | None = None,
    pattern: str | Function | None = None,
    options: Sequence[str] | None = None,
    context: str = "",
    attach: Sequence[str | Path] | str | Path = (),
    channel: str | None = None,
    quiet: bool | None = None,
    **flags: Any,
) -> Run:
    """Run a debate to its end. `flags` are the other flags of `/debate`, with `_` for `-`."""
    values = {"panelists": panelists, "judge": judge, "rounds": rounds, "options": options, **flags}
    values["quiet"], given = quiet, [attach] if isinstance(attach, str | Path) else attach
    async with session() as shared:
        runtime, known = shared.runtime, shared.runtime.config.personas
        agents = [agent for agent in (*(panelists or ()), judge) if isinstance(agent, Agent)]
        own = [agent._persona(shared, known.get(agent.name.lower())) for agent in agents]
        is_local = any(p.provider or p.tools or p.hooks or p.replies for p in own) or callable(pattern)
        if channel and is_local:
            raise Refusal(
                "A debate in a channel is run by `moot serve`, which cannot reach this program's functions "
                "or `llm_config`. Define those personas in moot.yml, and name them here."
            )
        config = replace(runtime.config, personas={**known, **{persona.id: persona for persona in own}})
        request = Request(
            topic, as_flags(pattern, values), context, channel=channel, attach=tuple(map(attachment, given))
        )
        spec = await runtime.log.read(partial(starts.resolve, request=request, config=config))
        spec = add_python_rules(spec, shared, pattern, values)
        if channel:
            await runtime.need_server("`channel`")
        else:
            runtime.check_models(spec)
            await runtime.models.prepare(spec.models)
        request = await runtime.with_files_read(request, spec)
        create = partial(starts.create, request=request, spec=spec, config=config)
        state = await runtime.launch(create, served=bool(channel))
        return as_run(full_report(await shared.wait_for_end(state)))
