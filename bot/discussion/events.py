"""The events of a discussion, gathered from the features that declare them.

Only an event's `type` is stored, not its class's name. The field `text` is stored apart from its event, so
that it can be erased.
"""

from typing import Annotated

from pydantic import Field

from bot.discussion.asking.events import *
from bot.discussion.blockers.events import *
from bot.discussion.facts.events import *
from bot.discussion.lifecycle import *
from bot.discussion.premises.events import *
from bot.discussion.talk.events import *
from bot.discussion.verdicts.events import *

VERSION = 1
"""Stored with each event. A change that old events would not survive raises it, and converts them."""


Event = RunEvent | TalkEvent | FactEvent | AskingEvent | BlockerEvent | VerdictEvent | PremiseEvent
AfterEnd = SignOff | Amended | Late | BlockerEvent | PremiseEvent
"""The only events that may follow the final one."""
TaggedEvent = Annotated[Event, Field(discriminator="type")]
