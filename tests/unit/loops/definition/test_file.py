import json
import random
from datetime import date

import pytest

from bot.discussion.builtin_personas import BUILT_IN
from bot.loops.definition.file import load_loop
from bot.loops.definition.loop import Loop
from tests.support.loop_files import EXAMPLES, OUTSIDE_BOT, RELEASE, altered, parsed, problems, sketch

CONDITION = "nodes.ask.output.decision == 'go'"
RATIONALE = "rationale: { type: string }"
URL = "https://deploy.example.com/hooks/release"
SCHEDULE = "{ kind: schedule, when: 'weekdays 9:30', tz: berlin, inputs: { version: 2.10, approver: U01A } }"


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.yaml")), ids=lambda path: path.name)
def test_an_example_is_valid_and_survives_storage(path):
    loop = load_loop(path, BUILT_IN)
    assert loop.name == path.stem
    assert Loop.model_validate(json.loads(loop.model_dump_json())) == loop


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"])
def test_how_the_file_is_saved_changes_nothing(tmp_path, encoding):
    (tmp_path / "loop.yaml").write_bytes(RELEASE.replace("\n", "\r\n").encode(encoding))
    assert load_loop(tmp_path / "loop.yaml", BUILT_IN) == parsed(RELEASE)


@pytest.mark.parametrize(
    ("old", "new", "line", "said"),
    [
        ("agh.loop/v1", "agh.loop/v2", "v2", "`apiVersion: agh.loop/v2` is not supported"),
        ("kind: Loop", "kind: Loop\nhooks: []", "hooks", "`hooks` is not supported in the file"),
        ("kind: run-agent", "kind: fan-out", "fan-out", "`kind: fan-out` is not supported"),
        ("class: control", "class: source", "source", "`class: source` is not supported"),
        ("window: 4h", "windw: 4h", "windw", "Did you mean `window`?"),
        ("{ kind: cli }", "{ kind: webhook }", "start", "`kind: webhook` is not supported"),
        (
            "\nstart:",
            "    - { from: ask, to: rout }\nstart:",
            "rout ",
            "no node `rout`. Did you mean `route`?",
        ),
        ("to: route }", "to: route, when: false }", "when", "`ask` is no branch"),
        (
            "\nstart:",
            "    - { from: deploy, to: ask }\nstart:",
            "to: ask",
            "ask → route → sign_off → deploy → ask",
        ),
        (CONDITION, "nodes.ask.output.decision = 'go'", "condition", "Use `==`"),
        (CONDITION, "nodes.ask.output.decision == go", "condition", "cannot read `go`"),
        (CONDITION, "nodes.ask.output.decision == 'goo'", "condition", "is never `goo`. Did you mean `go`?"),
        (CONDITION, "nodes.ask.output.decision", "condition", "never true or false"),
        (CONDITION, "inputs.canary_percent + 1", "condition", "never true or false"),
        (CONDITION, "inputs.version > 2", "condition", "mixes types"),
        (CONDITION, "len(inputs.version) > 2", "condition", "no function `len`"),
        (CONDITION, "nodes['ask'].output['risk'] > 2", "condition", "no field `risk`"),
        (CONDITION, "nodes.deploy.output.status == 200", "condition", "`deploy` is not upstream of `route`"),
        (CONDITION, "(" * 400 + "true" + ")" * 400, "condition", "brackets deep"),
        ("{{ .inputs.notes }}", "{{ .inputs.note }}", "note }}", "no input `note`. Did you mean `notes`?"),
        ("{{ .inputs.notes }}", "{{ .inputs.notes | upper }}", "upper", "is not a template"),
        ("{{ .inputs.notes }}", "{{ .inputs.notes", "Should we", "is not a template"),
        ("List what", "{{ .nodes.ask.output.risk }} what", "risk", "declare it in `produces`"),
        ("output.approved_by", "output.by", "output.by", "The output of `sign_off` has no field `by`"),
        (
            "{{ .inputs.approver }}",
            "{{ .nodes.ask.output.rationale }}",
            "approvers",
            "settled when a run starts",
        ),
        ("{{ .inputs.approver }}", "B012AB3CD", "approvers", "cannot be an approver"),
        ('"{{ .inputs.channel }}"', "{{ .inputs.channel }}", "channel: {{", "Put quotes around the whole"),
        ("window: 30m, ", "", "harvest", "`harvest` has no `window`. Add `window: 15m`."),
        ("30m", "0s", "harvest", "above zero"),
        ("30m", "-5m", "harvest", "above zero"),
        ("30m", "30", "harvest", "has no unit"),
        ("content_rule: json", "content_rule: 'contains: '", "harvest", "names no text"),
        ("content_rule: json", "responder: security", "harvest", "is a panelist"),
        ("agent: operator", "agent: operater", "operater", "no persona `operater`. Did you mean `operator`?"),
        ("default: 10", "default: ten", "ten", "a whole number"),
        (RATIONALE, "rationale: { type: text }", "type: text", "not valid JSON Schema"),
        (RATIONALE, "rationale: { pattern: '(' }", "pattern", "not valid JSON Schema"),
        (RATIONALE, "rationale: { $ref: 'other.json' }", "$ref", "is not local"),
        (RATIONALE, "rationale: { $ref: '#/$defs/why' }", "$ref", "names no schema"),
        (RATIONALE, "rationale: { $ref: '#' }", "$ref", "leads back to itself"),
        ("required: [decision]", "requierd: [decision]", "requierd", "Did you mean `required`?"),
        (URL, "https://example.com/{{ .inputs.version }}", "url", "fixed http or https URL"),
        (URL, "ftp://example.com/", "url", "fixed http or https URL"),
        (URL, "https://me:hunter2@example.com/", "url", "holds a login"),
        ("secret_env: DEPLOY_SECRET", "secret: hunter2", "secret", "does not belong in this file"),
        ("secret_env: DEPLOY_SECRET", "secret_env: hunter2", "secret", "name of an environment variable"),
        ("{ kind: cli }", SCHEDULE.replace("version: 2.10, ", ""), "start", "required input `version`"),
        ("{ kind: cli }", SCHEDULE.replace("berlin", "EST"), "start", "more than one clock"),
        ("kind: Loop", "kind: Loop\nkind: Again", "Again", "given twice"),
    ],
)
def test_a_mistake_is_one_problem_on_its_line(old, new, line, said):
    [(source, message)] = problems(altered(RELEASE, (old, new)))
    assert line in source
    assert said in message
    assert "hunter2" not in message


def test_every_problem_is_reported_at_once_in_the_files_order():
    text = altered(
        RELEASE,
        ("30m", "0s"),
        (CONDITION, "1 +"),
        (URL, "here"),
        ("agent: operator", "agent: nobody"),
        ("List what", "{{ .inputs.a }} {{ .inputs.b }}"),
        ("\nstart:", "    - { from: deploy, to: deploy }\n    - { from: ask, to: nowhere }\nstart:"),
    )
    said = ["above zero", "CEL", "URL", "persona", "input `a`", "input `b`", "cycle", "no node"]
    assert all(words in message for words, (_, message) in zip(said, problems(text), strict=True))


@pytest.mark.parametrize(
    "condition",
    [
        "has(nodes.ask.output.rationale) && nodes.ask.output.rationale.contains('inputs.nothing')",
        "nodes.ask.output.decision in ['go'] && inputs.canary_percent <= 50",
        "inputs.version.startsWith('2.') || size(inputs.notes) > 0 || inputs.version.matches('^3')",
        "10 / (inputs.canary_percent - 1) > 2",
        "timestamp(inputs.version).getFullYear() > 2020",
        "type(inputs.version) == string && [1, 2].exists(n, n == inputs.canary_percent)",
    ],
)
def test_a_sound_condition_passes(condition):
    assert problems(altered(RELEASE, (CONDITION, json.dumps(condition)))) == []


def test_fields_are_found_through_a_local_ref():
    defs = "risk: { $ref: '#/$defs/risk' }\n        $defs: {risk: {properties: {level: {type: integer}}}}"
    text = altered(RELEASE, (RATIONALE, f"{RATIONALE}\n          {defs}"))
    assert problems(altered(text, (CONDITION, "nodes.ask.output.risk.level < 3"))) == []
    assert "`risk.lvl`" in problems(altered(text, (CONDITION, "nodes.ask.output.risk.lvl < 3")))[0][1]


def test_a_schedule_keeps_a_version_as_text():
    start = parsed(altered(RELEASE, ("{ kind: cli }", SCHEDULE))).start[1]
    assert start.inputs == {"version": "2.10", "approver": "U01A"}
    assert start.schedule(date(2027, 1, 4)).zone == "Europe/Berlin"


def test_a_body_keeps_json_types_as_written():
    literals = "body:\n          fixed: [3, '3', true, no, 007, 1.5, null]\n          version"
    body = parsed(altered(RELEASE, ("body:\n          version", literals))).node("deploy").body
    assert json.dumps(body["fixed"]) == '[3, "3", true, "no", "007", 1.5, null]'


@pytest.mark.parametrize(
    ("nodes", "edges", "said"),
    [
        ("a:person w:hook", "a>w", None),
        ("a:ask g:human w:hook", "a>g g>w a>w", None),
        ("a:ask b:if g:human h:human w:hook", "a>b b>g b!>h g>w h>w", None),
        ("a:ask w:hook", "a>w", "unattended"),
        ("a:bot w:hook", "a>w", "unattended"),
        ("a:ask g:judge w:hook", "a>g g>w", "unattended"),
        ("a:person w:hook", "", "unattended"),
        ("a:ask b:if g:human w:hook", "a>b b>g g>w b!>w", "unattended"),
        ("a:person w:hook g:judge", "a>w w>g", "sent again"),
        ("g:human", "", "no thread"),
    ],
)
def test_a_webhook_needs_a_person_on_every_way_to_it(nodes, edges, said):
    text = sketch(nodes, edges)
    assert [said in message for _, message in problems(text)] == ([True] if said else [])
    if said == "unattended":
        assert problems(f"{text}\nunattended: true") == []
        assert problems(altered(text, ("kind: webhook", "kind: webhook, unattended: true"))) == []


def test_a_responder_from_an_input_is_not_known_to_be_a_person():
    text = altered(sketch("a:person w:hook", "a>w"), ("U012AB3CD", "'{{ .inputs.who }}'"))
    assert "unattended" in problems(f"{text}\ninputs: {{who: {{type: string}}}}")[0][1]


def test_bombs_are_refused():
    aliases = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
    defs = {f"d{n}": {"allOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(20)} | {"d20": {}}
    refs = altered(RELEASE, ("required: [decision]", f"$defs: {json.dumps(defs)}"))
    for text, said in (
        (aliases, "aliases"),
        ("[" * 51, "50 levels"),
        ("#" * 1_000_001, "1 MB"),
        (refs, "parts"),
    ):
        [(_, message)] = problems(text)
        assert said in message


@pytest.mark.parametrize("seed", range(150))
def test_a_mangled_file_gives_problems_and_never_a_crash(seed):
    chance = random.Random(seed)
    lines = chance.choice([RELEASE, OUTSIDE_BOT]).split("\n")
    values = [
        "",
        "[]",
        "{}",
        "[[a], {b: c}]",
        "{type: [1]}",
        "''",
        "-1",
        "true",
        "'{{ . }}'",
        "ask",
        "[null]",
    ]
    for _ in range(3):
        index = chance.randrange(len(lines))
        if chance.random() < 0.2:
            del lines[index]
        elif ": " in lines[index]:
            lines[index] = f"{lines[index].partition(':')[0]}: {chance.choice(values)}"
    assert all(message.endswith((".", "?")) for _, message in problems("\n".join(lines)))
