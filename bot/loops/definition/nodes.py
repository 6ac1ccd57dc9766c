"""Reads each kind of node."""

import re
from collections.abc import Callable
from urllib.parse import urlsplit

from bot.config.settings import is_web_address
from bot.discussion.verdicts.result_schema import ResultSchema, check_rule
from bot.errors import Refusal
from bot.flags import MAX_WAIT
from bot.loops.definition import loop as d
from bot.loops.definition.conditions import check_condition
from bot.loops.definition.people import approver_id, check_panel, persona_id, responder_id
from bot.loops.definition.reader import DeferredText, LoopReader, Section, check_name, json_value
from bot.loops.definition.shapes import Where, schema_problems
from bot.text.durations import parse_duration, spoken
from bot.text.flags import split_list
from bot.text.masking import mask
from bot.text.yaml import Node as Yaml

MAX_REVISIONS = 10

_COMMON = ("id", "class", "kind")
_VARIABLE = re.compile(r"\$?+\{?+([A-Z_][A-Z0-9_]{0,99}+)\}?+")
_NO_SECRETS = "Put the secret in `.env`, and name its variable: `secret_env: DEPLOY_SECRET`."


def read_node(reader: LoopReader, at: Yaml) -> d.Node | None:
    """Read one node. Return None if it has no usable id or kind."""
    node = Section(reader, at, "this node")
    name = node.text("id", "NAME")
    is_new = bool(name) and name not in reader.places
    if is_new:
        reader.places[name], node.title = at, f"the node `{name[:60]}`"
        node.read("id", lambda _: check_name(name), None)
    elif name:
        reader.note(at, f"The id `{name[:60]}` is also on line {reader.places[name].line}. Rename one.")
    if not (kind := node.choice("kind", _KINDS, required=True)):
        return None
    group, read = _KINDS[kind]
    node.choice("class", (group,))
    found = read(node, name)
    return found if is_new else None


def _source(node: Section, name: str) -> d.InputNode:
    wanted = node.only(*_COMMON, "input_ref").text("input_ref", "INPUT")
    if wanted and (at := node.get("input_ref")):
        node.reader.input_refs.append(at)
    return d.InputNode(id=name, input_ref=wanted)


def _ask(node: Section, name: str) -> d.AskNode:
    node.only(*_COMMON, "params", "harvest", "produces")
    reader = node.reader
    known = ("workspace_id", "channel", "surface", "thread_id", "kind", "body", "panelists")
    params = node.section("params", *known, example="{ channel: NAME, body: { text: QUESTION } }")
    params.choice("surface", ("thread",))
    params.choice("kind", ("say",))
    body = params.section("body", "text", "intent", example="{ text: QUESTION }")
    body.choice("intent", ("request",))
    known_to_harvest = ("kind", "window", "responder", "content_rule")
    harvest = node.section("harvest", *known_to_harvest, example="{ kind: channel_result, window: 15m }")
    harvest.choice("kind", ("channel_result",), required=True)
    panel = _names(params, "panelists", lambda text: persona_id(text, reader.personas))
    params.read("panelists", lambda _: check_panel(panel or ()), None)
    responder = _name(harvest, "responder", lambda text: responder_id(text, panel, reader.personas))
    return d.AskNode(
        id=name,
        channel=params.template("channel", None, "NAME"),
        thread_id=params.template("thread_id", None) or None,
        workspace_id=params.template("workspace_id", None) or None,
        text=body.template("text", name, "QUESTION"),
        panelists=panel,
        window=harvest.read("window", _window, 0.0, "15m"),
        responder=responder or None,
        demand=_demand(node, harvest, name),
    )


def _demand(node: Section, harvest: Section, name: str) -> ResultSchema:
    rule, schema = harvest.read("content_rule", _rule, "any"), None
    if at := node.get("produces"):
        problems = schema_problems(schema := json_value(at))
        for where, message in problems:
            node.reader.note(_within(at, where), message)
        if problems:
            node.reader.unshaped.add(name)
            schema = None
    return ResultSchema(rule=rule, produces=schema)


def _rule(at: Yaml) -> str:
    # YAML takes the colon of an unquoted `contains:` in braces for a key's.
    if isinstance(at.value, dict) and len(at.value) == 1:
        [(rule, argument)] = at.value.items()
        return check_rule(f"{rule}:{argument.text() if argument.value else ''}")
    return check_rule(at.text())


def _within(at: Yaml, where: Where) -> Yaml:
    for step in where:
        if isinstance(at.value, dict):
            at = at.value.get(str(step), at)
        elif isinstance(at.value, list) and isinstance(step, int):
            at = at.value[step]
    return at


def _window(at: Yaml) -> float:
    text = at.text()
    if text.startswith("-") or not 0 < (seconds := parse_duration(text)) <= MAX_WAIT:
        raise Refusal(f"`window` must be above zero and at most {spoken(MAX_WAIT)}. Write it like `15m`.")
    if not re.search("[A-Za-z]", text):
        raise Refusal(f"`window` has no unit. Write `{text}m` for minutes or `{text}s` for seconds.")
    return seconds


def _gate(node: Section, name: str) -> d.Gate:
    node.only(*_COMMON, "criteria", "verdict_policy", "max_revisions")
    node.choice("verdict_policy", ("revise_until_clean",))
    example = "[{ id: approval, type: human, prompt: QUESTION }]"
    if (listed := node.get("criteria")) and not listed.items():
        node.reader.note(listed, f"A gate without criteria checks nothing. Add one: `{example}`.")
    taken: set[str] = set()
    criteria = node.each("criteria", lambda at: _criterion(node.reader, at, name, taken), example)
    return d.Gate(
        id=name,
        criteria=tuple(filter(None, criteria)),
        max_revisions=node.count("max_revisions", 1, most=MAX_REVISIONS),
    )


def _criterion(reader: LoopReader, at: Yaml, gate: str, taken: set[str]) -> d.Criterion | None:
    criterion = Section(reader, at, "this criterion")
    if (name := criterion.text("id", "NAME")) and name in taken:
        reader.note(at, f"The gate has two criteria called `{name[:60]}`. Rename one.")
    taken.add(name)
    match criterion.choice("type", ("agent-judge", "human"), required=True):
        case "agent-judge":
            criterion.only("id", "type", "agent", "rubric")
            rubric = criterion.template("rubric", gate, "WHAT TO CHECK")
            return d.JudgeCriterion(id=name, agent=_agent(criterion), rubric=rubric)
        case "human":
            criterion.only("id", "type", "prompt", "approvers", "window")
            return d.HumanCriterion(
                id=name,
                prompt=criterion.template("prompt", gate, "QUESTION"),
                approvers=_names(criterion, "approvers", approver_id) or (),
                window=criterion.read("window", _window, d.HumanCriterion.model_fields["window"].default),
            )
    return None


def _branch(node: Section, name: str) -> d.Branch:
    condition = node.only(*_COMMON, "condition").text("condition", "nodes.ask.output.decision == 'ship'")
    if condition and (at := node.get("condition")):
        with node.reader.noting(at):
            check_condition(condition)
            node.reader.conditions.append(DeferredText(at, name))
    return d.Branch(id=name, condition=condition)


def _run_agent(node: Section, name: str) -> d.RunAgent:
    node.only(*_COMMON, "params")
    params = node.section("params", "agent", "prompt", example="{ agent: operator, prompt: TASK }")
    return d.RunAgent(id=name, agent=_agent(params), prompt=params.template("prompt", name, "TASK"))


def _webhook(node: Section, name: str) -> d.Webhook:
    params = node.section("params", example="{ url: URL, secret_env: VARIABLE, body: {} }")
    if written := params.take("secret") or node.take("secret"):
        node.reader.note(written, f"A secret does not belong in this file. {_NO_SECRETS}")
    node.only(*_COMMON, "params", "unattended")
    params.only("url", "secret_env", "body")
    body = params.get("body")
    if body and not isinstance(body.value, dict):
        node.reader.note(
            body, '`body` is built from values, not text. Write keys: `{ a: "{{ .inputs.a }}" }`.'
        )
        body = None
    if body:
        _check_body(node.reader, body, name)
    return d.Webhook(
        id=name,
        url=params.read("url", _url, "", "https://example.com/hook"),
        secret_env=params.read("secret_env", _variable, "", "" if written else "DEPLOY_SECRET"),
        body=json_value(body) if body else {},
        unattended=node.flag("unattended") or node.reader.unattended,
    )


def _url(at: Yaml) -> str:
    url = at.text()
    if "{" in url or not url.isprintable() or not is_web_address(url):
        raise Refusal(
            "`url` must be a fixed http or https URL, without templates. "
            "Write it like `https://example.com/hook`, and put what varies in `body`."
        )
    if "@" in urlsplit(url).netloc or mask(url) != url:
        raise Refusal(f"`url` holds a login or a secret. Take it out; requests are signed. {_NO_SECRETS}")
    return url


def _variable(at: Yaml) -> str:
    found = _VARIABLE.fullmatch(text := at.text())
    # A key in hex or base32 is all capitals too, but is long and has no words.
    if not found or mask(text) != text or re.search(r"(?=[A-Z]*+[0-9])[A-Z0-9]{16}", text):
        raise Refusal(f"`secret_env` takes the name of an environment variable, in capitals. {_NO_SECRETS}")
    return found[1]


def _check_body(reader: LoopReader, at: Yaml, node: str) -> None:
    if "{{" in at.key:
        reader.note(at, "A key in `body` cannot be a template. Move the template to a value.")
    if isinstance(at.value, str):
        reader.templates.append(DeferredText(at, node))
        if mask(at.value) != at.value:
            reader.note(at, f"`body` holds a secret. Take it out; requests are signed. {_NO_SECRETS}")
    for child in at.value.values() if isinstance(at.value, dict) else at.items():
        if child is not at:
            _check_body(reader, child, node)


def _agent(section: Section) -> str:
    return _name(section, "agent", lambda text: persona_id(text, section.reader.personas), "reviewer")


def _name(section: Section, key: str, check: Callable[[str], str], example: str = "") -> str:
    return section.read(key, lambda at: _settled(section.reader, at, at.text(), check), "", example)


def _names(section: Section, key: str, check: Callable[[str], str]) -> tuple[str, ...] | None:
    """A list, or names with commas between them."""

    def names(at: Yaml) -> list[str]:
        texts = [at.text()] if "{{" in at.text() else split_list(at.text())
        return [_settled(section.reader, at, text, check) for text in texts]

    return tuple(name for item in section.each(key, names) for name in item) if section.get(key) else None


def _settled(reader: LoopReader, at: Yaml, text: str, check: Callable[[str], str]) -> str:
    """A name is checked now, and one that comes from an input when a run starts."""
    if "{{" in text:
        reader.templates.append(DeferredText(at, None))
    else:
        with reader.noting(at):
            return check(text)
    return text


_KINDS: dict[str, tuple[str, Callable[[Section, str], d.Node]]] = {
    "input": ("source", _source),
    "agh__network_send": ("action", _ask),
    "gate": ("control", _gate),
    "branch": ("control", _branch),
    "run-agent": ("action", _run_agent),
    "webhook": ("action", _webhook),
}
