"""Doing one thing to a standup, in the database or at the server in MOOT_URL. Both answer the same JSON."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal
from urllib.parse import quote

from bot.config.config import Config
from bot.discussion.report import full_report
from bot.discussion.request import slack_id
from bot.errors import Refusal
from bot.eventlog.transaction import Transaction
from bot.standups import firing, registry
from bot.standups.report import in_words, standup_report
from handlers.cli import remote, shell

Verb = Literal["add", "list", "edit", "pause", "resume", "skip", "run", "remove"]


@dataclass(frozen=True)
class Order:
    verb: Verb
    name: str
    channel: str | None
    given: Mapping[str, str] = field(default_factory=dict)


async def carry_out(order: Order, as_json: bool) -> None:
    answer = await (_remotely if shell.is_remote() else _locally)(order)
    shell.print_json(answer) if as_json else print(shell.inert(_in_words(order, answer)))


async def _locally(order: Order) -> dict[str, Any]:
    async with shell.open_runtime() as runtime:
        if order.verb == "run":
            await runtime.log.read(lambda snapshot: registry.find(snapshot, order.name, order.channel))
            await runtime.need_server("A standup")
        return await runtime.log.write(partial(_act, order, runtime.config))


def _act(order: Order, config: Config, tx: Transaction) -> dict[str, Any]:
    if order.verb == "list":
        return {"standups": [standup_report(tx, entry) for entry in registry.every(tx, order.channel)]}
    if order.verb == "add":
        if (owner := order.given.get("owner")) and not (owner := slack_id(owner)):
            raise Refusal("`--owner` takes a Slack member id, such as `U012AB3CD`.")
        return standup_report(tx, registry.add(tx, config, order.given, order.channel or "", owner or None))
    entry = registry.find(tx, order.name, order.channel)
    match order.verb:
        case "edit":
            entry = registry.edit(tx, config, entry, order.given)
        case "pause":
            entry = registry.pause(tx, entry)
        case "resume":
            entry = registry.resume(tx, entry)
        case "skip":
            entry = registry.skip(tx, entry, order.given["days"])[0]
        case "run":
            return dict(full_report(firing.run_now(tx, config, entry)))
        case "remove":
            registry.remove(tx, entry)
            return {"removed": entry.name}
    return standup_report(tx, entry)


async def _remotely(order: Order) -> dict[str, Any]:
    every, which = "/api/standups", {"channel": order.channel}
    one = f"{every}/{quote(order.name, safe='')}"
    body: dict[str, Any] = {flag.replace("-", "_"): value for flag, value in order.given.items()}
    body |= {switch: body[switch] == "True" for switch in ("show_debate", "decide_anyway") if switch in body}
    body |= {"channel": body.pop("move_to")} if "move_to" in body else {}
    async with remote.connect() as client:
        # Only a look is safe to send twice.
        call = partial(client.call, attempts=1)
        match order.verb:
            case "list":
                return await client.call("GET", every, which)
            case "add":
                return await call("POST", every, body=body | which)
            case "edit":
                return await call("PATCH", one, which, body)
            case "remove":
                return await call("DELETE", one, which)
        return await call("POST", f"{one}/{order.verb}", which | body)


def _in_words(order: Order, answer: dict[str, Any]) -> str:
    match order.verb:
        case "run":
            return f"Started `{answer['standup']}` as run {answer['id']}."
        case "remove":
            return f"Removed `{answer['removed']}`."
    told = (
        "\n".join([*in_words(one), f"Channel: {one['channel']}"]) for one in answer.get("standups", [answer])
    )
    return "\n\n".join(told) or "There are no standups. `moot standup add --help` says how."
