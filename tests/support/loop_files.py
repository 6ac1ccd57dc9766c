"""Definitions for tests to alter."""

from pathlib import Path

from bot.discussion.builtin_personas import BUILT_IN
from bot.loops.definition.file import parse_loop
from bot.loops.definition.reader import Invalid

EXAMPLES = Path(__file__).parents[2] / "examples" / "loops"
RELEASE = (
    (EXAMPLES / "release.yaml")
    .read_text()
    .replace("  notes:", "  approver: { type: string, required: true, description: Who signs off }\n  notes:")
    .replace("[U012AB3CD]", '["{{ .inputs.approver }}"]')
)
"""The example, with its approver made an input."""
OUTSIDE_BOT = (EXAMPLES / "outside-bot.yaml").read_text()


def altered(text, *changes):
    for old, new in changes:
        assert old in text
        text = text.replace(old, new, 1)
    return text


def parsed(text):
    return parse_loop(text, "loop.yaml", BUILT_IN)


def problems(text):
    """Each as the text of its line, and its message."""
    try:
        parsed(text)
    except Invalid as invalid:
        return [(text.split("\n")[line - 1], message) for line, message in invalid.problems]
    return []


def sketch(nodes, edges):
    """A loop from `name:sort` words and `from>to` words, where `from!>to` is a false side."""
    ask = "kind: agh__network_send, params: {channel: c, body: {text: Go}}, harvest: {kind: channel_result"
    sorts = {
        "ask": ask + ", window: 5m}",
        "person": ask + ", window: 5m, responder: U012AB3CD}",
        "bot": ask + ", window: 5m, responder: B012AB3CD}",
        "human": "kind: gate, criteria: [{id: c, type: human, prompt: Sure}]",
        "judge": "kind: gate, criteria: [{id: c, type: agent-judge, agent: critic, rubric: Sound}]",
        "if": "kind: branch, condition: 'true'",
        "do": "kind: run-agent, params: {agent: operator, prompt: Do it}",
        "hook": "kind: webhook, params: {url: 'https://example.com/', secret_env: KEY}",
    }
    lines = ["apiVersion: agh.loop/v1", "kind: Loop", "meta: {name: sketch}", "graph:", "  nodes:"]
    lines += [f"  - {{id: {name}, {sorts[sort]}}}" for name, sort in (n.split(":") for n in nodes.split())]
    lines.append("  edges:")
    for source, target in (edge.split(">") for edge in edges.split()):
        lines.append(f"  - {{from: {source.rstrip('!')}, to: {target}{', when: false' * ('!' in source)}}}")
    return "\n".join(lines)
