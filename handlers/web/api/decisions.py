"""The routes of the decision log: `/api/decisions`."""

from aiohttp import web
from pydantic import Field

from bot.decisions import questions, recorder
from bot.decisions.answer import AnswerJson
from bot.decisions.finding import DecisionsJson, Search, decisions_page
from bot.decisions.recap_words import ToldRecapJson, for_operator
from bot.decisions.recording import NewDecision, operator
from bot.decisions.records import DecisionJson
from bot.decisions.removal import RemovalJson, remove
from handlers.web.api.discussions import KEY, key_parts
from handlers.web.api.operation import Operation
from handlers.web.api.start import StrictModel
from handlers.web.inputs import read_json, read_query
from handlers.web.site import runtime_of

DECISIONS = "/api/decisions"


class RecordBody(StrictModel):
    """A decision that people have made."""

    decision: str = Field(description="What was decided, in a few words.")
    topic: str | None = Field(None, description="The question. By default, the decision itself.")
    why: str | None = None
    by: str | None = Field(None, max_length=80, description="Who decided, by name.")
    channel: str | None = Field(
        None,
        max_length=100,
        description="Post it in this Slack channel. With none, any member can find it, unless it replaces a "
        "private decision, whose channel it then takes.",
    )
    supersedes: str | None = Field(
        None, max_length=40, description="The id of the decision that it replaces."
    )

    def new(self) -> NewDecision:
        topic, why, supersedes = self.topic or "", self.why or "", self.supersedes or ""
        return NewDecision(self.decision, operator(self.by), topic, why, supersedes=supersedes)


class QuestionBody(StrictModel):
    """A question to the record."""

    question: str = Field(description="Such as: Why did we choose SQS?")
    tz: str | None = Field(
        None, max_length=100, description="The asker's time zone, such as `Asia/Tokyo`, for dates."
    )
    conversation: str | None = Field(
        None, description="Any name. A question knows the last ones that were asked under it within a day."
    )


class RecapBody(StrictModel):
    """What a recap is to cover."""

    period: str | None = Field(None, max_length=40, description="Up to `90d`. By default, `7d`.")
    channel: str | None = Field(None, max_length=200, description="A channel's id or name. By default, all.")
    tz: str | None = Field(None, max_length=100, description="The reader's time zone, for dates.")


async def list_decisions(request: web.Request) -> web.Response:
    """Search the decision log, the best match first, or list it, the newest first."""
    wanted = read_query(request, Search)
    return web.json_response(
        await runtime_of(request).log.read(lambda snapshot: decisions_page(snapshot, wanted))
    )


async def record_decision(request: web.Request) -> web.Response:
    """Put a decision on record, with no debate."""
    body, key = await read_json(request, RecordBody), request.headers.get(KEY)
    key = key and key_parts("record", key, body.model_dump_json())[1]
    return web.json_response(
        await recorder.record(runtime_of(request), body.new(), body.channel, key), status=201
    )


async def remove_decision(request: web.Request) -> web.Response:
    """Take a decision off the log for good. One that it had replaced stands again."""
    given = request.match_info["id"]
    return web.json_response(await runtime_of(request).log.write(lambda tx: remove(tx, given, None)))


async def ask_decisions(request: web.Request) -> web.Response:
    """Answer a question from the whole record, private channels included."""
    body = await read_json(request, QuestionBody)
    return web.json_response(
        await questions.ask(runtime_of(request), body.question, body.tz, body.conversation)
    )


async def recap_decisions(request: web.Request) -> web.Response:
    """Tell what was decided lately and what is open, private channels included. A model sums up updates."""
    body = await read_json(request, RecapBody)
    return web.json_response(await for_operator(runtime_of(request), body.period, body.channel, body.tz))


OPERATIONS = (
    Operation("GET", DECISIONS, list_decisions, DecisionsJson, Search),
    Operation(
        "POST",
        DECISIONS,
        record_decision,
        DecisionJson,
        body=RecordBody,
        headers={KEY: "The same key and body again record nothing more."},
        statuses={201: "Recorded."},
    ),
    Operation("POST", f"{DECISIONS}/ask", ask_decisions, AnswerJson, body=QuestionBody),
    Operation("POST", f"{DECISIONS}/recap", recap_decisions, ToldRecapJson, body=RecapBody),
    Operation("DELETE", f"{DECISIONS}/{{id}}", remove_decision, RemovalJson),
)
