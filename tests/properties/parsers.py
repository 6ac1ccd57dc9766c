"""Every parser, with the tokens that it reacts to. The tests and `benchmarks.parsers` share this table."""

import random
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from typing import NamedTuple

from bot.agents import answer, prompt_parts, turn
from bot.calendar import days, when
from bot.decisions.recording import split_typed
from bot.discussion.facts import figures, sources
from bot.discussion.kinds import kind_of
from bot.discussion.persona import Persona
from bot.discussion.request import MAX_LIST, build_spec
from bot.discussion.spec import LoopQuestion, Spec
from bot.discussion.state import State
from bot.discussion.talk import replies
from bot.discussion.verdicts import results
from bot.discussion.verdicts.result_schema import ResultSchema, check_rule
from bot.errors import Refusal
from bot.flags import FLAGS
from bot.loops.definition import conditions, templates
from bot.models import reasoning, response
from bot.models.call import Answer
from bot.slack import markup
from bot.slack.render import words
from bot.sources import formats
from bot.sources.document import Download, Unreadable
from bot.text import durations, flags, masking, passages, sentences
from handlers.playground import markup as client
from handlers.playground.workspace import FakeWorkspace
from handlers.slack.moot.description import read_persona
from storage import terms

MESSAGE = 40_000
"""The longest message that Slack takes."""
BODY = 1_000_000
"""A file or a request body. It stands in for a model's answer too, which only the server limits."""

OPTIONS = ("ship", "hold", "ship later")
TODAY = date(2026, 12, 25)
PERSONAS = {
    name: Persona(id=name, name=name.title(), lens="")
    for name in ("strategist", "operator", "skeptic", "judge")
}
SKEPTIC = PERSONAS["skeptic"]
WORKSPACE = FakeWorkspace("Moot", lambda: 0.0)


class Family(NamedTuple):
    prefix: str
    unit: str
    suffix: str = ""

    def text(self, size: int) -> str:
        repeats = (size - len(self.prefix) - len(self.suffix)) // len(self.unit)
        return self.prefix + self.unit * repeats + self.suffix


@dataclass(frozen=True)
class Parser:
    name: str
    parse: Callable[[str], object]
    limit: int
    tokens: tuple[str, ...]
    heads: tuple[str, ...] = ("",)
    """What a text must begin with to be read any further."""
    known: tuple[Family, ...] = ()
    """Families that are quadratic for the obvious way to write this parser."""
    is_costly: bool = False
    """A text of any length is compared with every zone or country, so the tests try fewer."""

    def run(self, text: str) -> None:
        with suppress(Refusal):
            self.parse(text)

    def families(self, count: int, seed: int = 0) -> list[Family]:
        """The known ones and `count` more, of which a smaller count gives the first."""
        chance = random.Random(f"{self.name} {seed}")

        def some(*lengths: int) -> str:
            return "".join(chance.choices(self.tokens, k=chance.choice(lengths)))

        drawn = [
            Family(chance.choice(self.heads) + some(0, 0, 1, 2), some(1, 1, 2, 2, 3, 4), some(0, 1, 2))
            for _ in range(count)
        ]
        return [*self.known, *drawn]


def asked(demand: ResultSchema) -> State:
    """A loop's question."""
    spec = Spec(topic="Ship?", panelists=(), judge=SKEPTIC, asking=LoopQuestion(demand=demand, window=60))
    return State("run", spec, origin=None, created_at=0)


def _tokens(characters: str, *longer: str) -> tuple[str, ...]:
    return (*characters, *longer)


_PAGE = _tokens(
    "a1 {}",
    "<table>",
    "<tr>",
    "<td rowspan=2>",
    "<th colspan=3>",
    "<ol>",
    "<li>",
    "<sup>",
    "<a href=/>",
    "<math>",
    "<style>",
    "/*",
    "display:none",
)


def _file(name: str) -> Callable[[str], object]:
    def read(text: str) -> None:
        with suppress(Unreadable):
            formats.parse(Download(text.encode(errors="replace"), name))

    return read


def _flag(name: str) -> Callable[[str], object]:
    return lambda value: build_spec("Ship?", {"pattern": "manager", name: value}, PERSONAS)


_FLAG = _tokens(" \n,=:\"'“«`?a—", "--", " --options ", " --wait ", " --quiet ", " -x", "s' ", "```", "1m")
_LIST = _tokens(" ,，=\"'“«‚a", "s' ", "skeptic", " and ", ", ")
_JSON = _tokens('{}[]:,"“”\\ \n1a', '{"', '"a":', '"text":"', '{"a":', "\\u", "```", "json")
_RESULT = (*_JSON, *_tokens("*_`-.?—", "ship", " because ", " or ", "intent", ":a", "RESULT:"))
_RESULT_HEADS = ("", "RESULT: ", "RESULT: ship", "RESULT: {", 'RESULT: {"decision":"ship","a":', "{")
_SECRET = _tokens(
    " \n\"'\\:=@.-_&`“‘éa1",
    *("token", "token:", "token: ", "password=", '"secret":', "Bearer ", "://a:", "sk-", "eyJaaaaaaaa"),
    *("\\n", '\\"', "-----BEGIN PRIVATE KEY-----", "Comment:", "hooks.slack.com/a/", "[secret]", "glpat-"),
)
# Unicode's normal forms sort combining marks, and the last two characters become such marks.
_MARKS = ("\u0301\u0316", "\u0f73", "\u0301\uff9e")
_PILES = tuple(Family("a", marks) for marks in _MARKS)
_WHEN = _tokens(" ,-/*:.#1L", "mon", "mon ", "9:30 ", "every ", "except ", "* ", "am", "and ")
_DATE = (*_tokens(" ,;-.\n'1a", "..", " to ", "24 Dec", "fri,", "2027-01-04", "from "), *_MARKS)
_TEMPLATE = _tokens("{} .a\n", "{{", "}}", ".inputs", "{{ .inputs.a }}")
_SLACK = _tokens("<>&|@#!^: a\n\0", "<@U1", "<@U1>", "&amp;", "https://", "@here", "<!subteam^")
_MARKDOWN = _tokens("*_~`#-[]()!&<@ a\n\t", "**", "~~", "```", "](https://", "@here", " *a", ". ")
_TYPED = (*_MARKDOWN, *_tokens(".+>", "http://", "a@a", "&gt;", "• ", " _a"))
_PROSE = _tokens(" \n.!。”)*a1中", "e.g.", "```", "Ship it now. ", "a b ")
_FIGURE = _tokens(" ,.’%k1a", "000", " 000", ",000", " million", "seven ")
_THOUGHT = (*_JSON, *_tokens("`.>", "<think>", "</think>", "a <think>", "`</think>`", "[THINK]"))
_TURN = (*_JSON, *_tokens("*_`", "RESULT:", "Skeptic", "Skeptic:", "```\n"))
_TERM = (*_tokens(" ,'-.a中の的ﬁ", "'s", "http://", "the "), *_MARKS)
_REPLY = _tokens(" ,:?@*_a\n", "skeptic", "@skeptic", "hey ", "thanks ", "+1", "should ")
_CEL = _tokens(" .'\"\\[]()a\n", "inputs", ".a", "'''", "//", "==", "['a']")
_EVENTS = _tokens(" \n{}<>a", "data:", 'data: {"choices":[{"delta":{"content":"a"}}]}\n', "[DONE]")

_VALUES = templates.scope({"a": "x"}, {})
_ANY, _OBJECT = asked(ResultSchema()), asked(ResultSchema(rule="json"))
_MARKERS = (Family("", "RESULT:"),)

_RESULTS = Parser(
    "results.read_result",
    lambda text: results.read_result(text, OPTIONS, from_bot=True),
    BODY,
    _RESULT,
    _RESULT_HEADS,
)
_REASONING = Parser(
    "reasoning.without_reasoning",
    reasoning.without_reasoning,
    BODY,
    _THOUGHT,
    known=(
        Family("", "a <think>"),
        Family("", "a <think>`</think>`", "</think>"),
        Family(" ", "Ship it. <think></think>"),
        Family("", '{"', "</think>"),
        Family("", '{"a":[1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,', "</think>"),
    ),
)

PARSERS = (
    Parser("flags.split_flags", lambda text: flags.split_flags(text, FLAGS, ["quiet"]), MESSAGE, _FLAG),
    Parser("flags.split_settings", lambda text: flags.split_settings(text, FLAGS, ["quiet"]), MESSAGE, _FLAG),
    Parser("flags.split_list", flags.split_list, MESSAGE, _LIST),
    Parser("flags.join_list", lambda text: flags.join_list([text]), MESSAGE, _LIST),
    Parser("flags.unquote", flags.unquote, BODY, _LIST),
    Parser(
        "request: --panelists",
        _flag("panelists"),
        MAX_LIST,
        _LIST,
        known=(Family("a", " ", "a"), Family("", "a=b,c,")),
    ),
    Parser("request: --options", _flag("options"), MAX_LIST, _LIST),
    Parser(
        "rules: --transitions",
        _flag("transitions"),
        2000,
        _tokens(" ,:>-a", "a:"),
        known=(Family("a", " ", "a"), Family("", "a:", "a")),
    ),
    Parser("durations.parse_duration", durations.parse_duration, BODY, _tokens(" ,.1mh", "and ", "1m")),
    _RESULTS,
    replace(_RESULTS, name="loop result: text", parse=lambda t: kind_of(_ANY).read_result(t, from_bot=True)),
    replace(
        _RESULTS, name="loop result: json", parse=lambda t: kind_of(_OBJECT).read_result(t, from_bot=True)
    ),
    Parser("results.match_option", lambda text: results.match_option(text, OPTIONS), BODY, _RESULT),
    Parser("demands.check_rule", check_rule, BODY, _tokens(" .:a"), ("json_path:", "contains:")),
    Parser("secrets.mask", masking.mask, BODY, _SECRET),
    Parser("replies.addressee", lambda text: replies.addressee(text, [SKEPTIC], []), MESSAGE, _REPLY),
    Parser("replies.is_wordless", replies.is_wordless, 200, _REPLY),
    Parser("record", split_typed, MESSAGE, ("a", " ", "?", ",", "-", "\n", "because")),
    Parser("when.parse_when", when.parse_when, 200, _WHEN, ("", "0 9 * * ", "9am ")),
    Parser("days.parse_dates", lambda text: days.parse_dates(text, TODAY), 2000, _DATE, known=_PILES),
    Parser("days.find_zone", days.find_zone, 200, _tokens(" /+-1a", "europe", "utc"), is_costly=True),
    Parser(
        "days.check_holidays", days.check_holidays.__wrapped__, 200, _tokens(" /-_a", "de"), is_costly=True
    ),
    Parser("templates.render", lambda text: templates.render(text, _VALUES), BODY, _TEMPLATE),
    Parser("templates.render_json", lambda text: templates.render_json([text], _VALUES), BODY, _TEMPLATE),
    Parser("conditions.references", lambda t: list(conditions.references(t)), conditions.MAX_LENGTH, _CEL),
    Parser("markup.decode", lambda text: markup.decode(text, {}), MESSAGE, _SLACK),
    Parser("markup.given_links", markup.given_links, MESSAGE, _SLACK),
    Parser("sources.addresses", sources.addresses, MESSAGE, _tokens(" ().`a", "https://", "```")),
    Parser("formats: CSV", _file("a.csv"), MESSAGE, _tokens(',;"\n 1.a$%(', "a,b\n", "1,2\n", "2026")),
    Parser("formats: Markdown", _file("a.md"), MESSAGE, _tokens("|-\n#a1 ", "|a|b|\n|-|-|\n", "~~")),
    Parser("formats: page", _file("a.html"), MESSAGE, _PAGE, heads=("<html>",)),
    Parser("markup.mentioned", markup.mentioned, MESSAGE, _SLACK),
    Parser(
        "markup.message_text",
        lambda text: markup.message_text(
            {"bot_id": "B1", "text": text, "attachments": [{"is_share": True, "text": text}]}
        ),
        MESSAGE,
        _SLACK,
    ),
    Parser("markup.mrkdwn", markup.mrkdwn, MESSAGE, _MARKDOWN),
    Parser("markup.fallback", markup.fallback, MESSAGE, _SLACK),
    Parser("markup.line", lambda text: markup.line(text, 75), MESSAGE, _SLACK),
    Parser("words.inline", lambda text: words.inline(text, 3000), MESSAGE, _MARKDOWN),
    Parser("words.prose", lambda text: words.prose(text, 3000), MESSAGE, _MARKDOWN),
    Parser(
        "description.read_persona",
        read_persona,
        MESSAGE,
        (*_FLAG, " --lens ", " --icon "),
        ("legal ", "legal GDPR --briefing "),
        known=(Family("legal ", "``"), Family('legal GDPR --briefing "', " --lens")),
    ),
    Parser("exhibit.inert", prompt_parts.inert, BODY, _tokens("<>/| a\u200b", "topic")),
    Parser("answer.json_object", answer.json_object, BODY, _JSON, ("", '{"a":')),
    Parser("answer.string_field", lambda t: answer.string_field(t, "text"), BODY, _JSON, ("", '"text":"')),
    Parser("prose.whole", lambda text: sentences.whole(text, 700, broken=True), BODY, _PROSE),
    Parser("prose.clip", lambda text: sentences.clip(text, len(text) // 2), BODY, _PROSE),
    Parser("prose.without_repeats", sentences.without_repeats, BODY, _PROSE),
    Parser("passages: by line", passages.passages, BODY, _PROSE),
    Parser("passages: by sentence", lambda text: passages.passages(text, by_sentence=True), BODY, _PROSE),
    Parser("figures: in a source", lambda text: figures.unsourced_figures(["7"], [text]), BODY, _FIGURE),
    Parser("figures: in a verdict", lambda text: figures.unsourced_figures([text], [text]), MESSAGE, _FIGURE),
    Parser("turn.said", lambda text: turn.read_turn(Answer(text)), BODY, _TURN, known=_MARKERS),
    Parser("turn.unsigned", lambda text: turn.unsigned(text, SKEPTIC), BODY, _TURN, known=_MARKERS),
    _REASONING,
    replace(_REASONING, name="reasoning.starts_mid_thought", parse=reasoning.starts_mid_thought),
    Parser("reply.read", lambda text: response.read(200, {}, text, 0), BODY, _EVENTS),
    Parser("terms.split", terms.split, MESSAGE, _TERM, known=_PILES),
    Parser("terms.of_query", terms.of_query, 4000, _TERM, known=_PILES),
    Parser("terms.of_topic", terms.of_topic, 4000, _TERM, known=_PILES),
    Parser("playground: encode", lambda text: client.encode(text, WORKSPACE), MESSAGE, _TYPED),
    Parser(
        "playground: rich_text",
        lambda text: client.rich_text(text, "b"),
        MESSAGE,
        _TYPED,
        known=(Family("", " *a"), Family("", "_")),
    ),
)
