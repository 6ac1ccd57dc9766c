"""Two take turns, until one has no reply. As in AG2, `max_turns` counts exchanges."""

from bot.discussion.patterns.cue import Cue, Next
from bot.discussion.state import State


def pair(state: State) -> Next:
    spec, taken = state.spec, len(state.spoken)
    # In a chat, the opening message was the first half of the first exchange.
    most = 2 * (spec.rules.max_turns or spec.rounds) - spec.rules.chat
    silent = any(not skip.call.extra and skip.why in ("passed", "unusable") for skip in state.skips)
    return None if silent or taken >= most else Cue(taken // 2 + 1, [spec.panelists[taken % 2]])
