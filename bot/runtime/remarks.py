"""Talk that does not come through Slack. Nobody vouches for its author, so it is never read as a result."""

from bot.config.config import Config
from bot.discussion import events as e
from bot.discussion.errors import BadField, Refusal
from bot.discussion.replies import is_courtesy
from bot.discussion.secrets import mask
from bot.discussion.spec import Person
from bot.discussion.state import State
from bot.runtime.change import Change, new_id
from bot.runtime.team import addressed

MAX_TEXT = 40_000
"""As in Slack."""
MAX_REPLIES = 500


def remark(change: Change, state: State, name: str, text: str, config: Config) -> State:
    if not (text := mask(text.strip())):
        raise BadField("text", "The message is empty. Say something to the panel.")
    if state.end or state.stop:
        raise Refusal(f"Run {state.id} takes no more messages, since it is over. Start another debate.")
    if state.spec.standup:
        raise Refusal("A standup takes updates only from Slack. Reply in its thread.")
    if len(state.replies) >= MAX_REPLIES:
        raise Refusal(f"Run {state.id} holds {MAX_REPLIES} messages, which is the limit.")
    name = mask(" ".join(name.split())) or "Someone"
    # The id is none that Slack gives out, and the name cannot pass for a colleague's.
    author = Person(id=f"web:{name.lower()}", name=f"{name} (web)", outsider=True)
    to = addressed(change, config, state.spec, text)
    wanted = not is_courtesy(text)
    change.append(
        state, e.Message(key=f"web/{new_id()}", author=author, text=text, to=to, wants_answer=wanted)
    )
    return state
