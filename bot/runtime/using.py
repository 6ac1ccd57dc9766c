"""Running one tool. Whatever goes wrong is its result, so that the turn goes on."""

import json
import logging

from bot.agents.belt import objection
from bot.agents.prose import clip
from bot.discussion.durations import spoken
from bot.discussion.events import ToolFinished
from bot.discussion.secrets import mask
from bot.discussion.state import Call, State
from bot.models.call import Meter
from bot.tools.functions import described
from bot.tools.kit import Kit
from bot.tools.tool import CONVENE, MAX_RESULT, SECONDS, Occasion, ToolError

logger = logging.getLogger(__name__)

CONVENE_SECONDS = 3600


def seconds_for(state: State, call: Call) -> float:
    return CONVENE_SECONDS if state.uses[call.use].name == CONVENE else SECONDS


def too_slow(state: State, call: Call) -> ToolFinished:
    doubt = "" if state.uses[call.use].read_only else " It may still take effect, so do not repeat it."
    text = f"It did not finish within {spoken(seconds_for(state, call))}.{doubt}"
    return ToolFinished(call=call.id, outcome="failed", text=text)


async def use_tool(kit: Kit, state: State, call: Call, meter: Meter) -> ToolFinished:
    use = state.uses[call.use]
    occasion, failed = Occasion(state, use), True
    try:
        tool = (await kit.tools(use.speaker, state)).get(use.name)
        if tool is None:
            raise ToolError("There is no such tool.")
        if reason := objection(tool, use.arguments):
            raise ToolError(reason)
        if use.read_only and not tool.read_only:
            raise ToolError("It was not run: it has come to need approval. Ask for it again.")
        text, failed = await tool.run(json.loads(use.arguments), occasion), False
    except ToolError as error:
        text = str(error)
    except Exception as error:
        logger.warning("Run %s: the tool %s raised %s.", state.id, use.name, type(error).__name__)
        text = f"It raised {described(error)}"
    meter.usage = occasion.usage
    text = (
        clip(mask(text[: 2 * MAX_RESULT].encode(errors="replace").decode()), MAX_RESULT)
        or "It returned nothing."
    )
    return ToolFinished(call=call.id, outcome="failed" if failed else "done", text=text, child=occasion.child)
