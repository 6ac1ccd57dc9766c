"""Takes a question to the record, from whichever way in, and makes the model calls that belong to no run."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar

from bot.decisions import conversations
from bot.decisions.answer import AnswerJson
from bot.decisions.conversations import Earlier
from bot.decisions.entries import FixedView, View
from bot.decisions.filters import zone_named
from bot.decisions.inquiry import Inquiry, Question, Reader
from bot.discussion.persona import Persona
from bot.engine.runtime import Runtime
from bot.errors import BadField
from bot.models.call import Meter, ModelError
from bot.models.client import Models
from bot.runs.caps import day_cap
from bot.text.masking import mask
from bot.text.sentences import one_line

logger = logging.getLogger(__name__)

T = TypeVar("T")

MAX_QUESTION, MAX_CONVERSATION = 1000, 100
SECONDS = 120


def check_question(question: str) -> str:
    """Return the question masked and on one line, or refuse it."""
    if not 0 < len(question := one_line(question)) <= MAX_QUESTION:
        raise BadField(
            "question", f"Ask in 1 to {MAX_QUESTION:,} characters, such as: Why did we choose SQS?"
        )
    return mask(question)


async def answer(runtime: Runtime, question: Question, read: Reader) -> AnswerJson:
    """Answer from what `read` lets be seen. With no model, or no usable answer from it, give the matches."""
    log, name, earlier = runtime.log, question.conversation, Earlier()
    if name:
        earlier = await log.write(partial(conversations.add_question, name=name, question=question.text))
    inquiry = Inquiry(question, earlier, read, runtime.clock.now())
    await call_alone(runtime, "ask", inquiry.consult)
    found = await inquiry.answer()
    if name:
        cited = [one["id"] for one in found["entries"]]
        await log.write(partial(conversations.add_answer, name=name, cited=cited))
    return found


async def ask(
    runtime: Runtime, question: str, tz: str | None = None, conversation: str | None = None
) -> AnswerJson:
    """Answer the operator, who may see every channel."""
    if conversation and not (len(conversation) <= MAX_CONVERSATION and conversation.isprintable()):
        raise BadField("conversation", f"Name it in up to {MAX_CONVERSATION} ordinary characters.")
    # No channel's id starts like this, so nothing from Slack is ever part of it.
    name = f"operator/{conversation}" if conversation else None
    asked = Question(check_question(question), zone_named(tz), conversation=name)
    return await answer(runtime, asked, partial(read_all, runtime))


async def read_all(runtime: Runtime, query: Callable[[View], T]) -> T:
    """Run a query on the whole record."""
    return await runtime.log.read(lambda snapshot: query(FixedView(snapshot)))


async def call_alone(
    runtime: Runtime, kind: str, call: Callable[[Models, Persona, Meter], Awaitable[T]]
) -> T | None:
    """Make a call that belongs to no run, on the judge's model, within the day's caps. It may give None."""
    judge, meter, began = runtime.config.personas["judge"], Meter(), runtime.clock.now()
    is_capped = await runtime.log.read(lambda snapshot: day_cap(snapshot, runtime.config.limits))
    if is_capped or runtime.models.problem(judge.provider, judge.model):
        return None
    try:
        async with asyncio.timeout(SECONDS):
            return await call(runtime.models, judge, meter)
    except (ModelError, TimeoutError) as error:
        logger.warning("The log goes without a model. %s", error)
        return None
    finally:
        model = runtime.models.name(judge.provider, judge.model)
        await runtime.log.write(lambda tx: tx.spend("", kind, judge.id, model, tx.now - began, meter.usage))
