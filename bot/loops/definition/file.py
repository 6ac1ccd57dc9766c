"""Reads a definition's file into a `Loop`, or reports every problem that it has."""

import re
from pathlib import Path
from typing import get_args

from bot.calendar.days import check_holidays, find_zone
from bot.calendar.when import When, parse_when
from bot.errors import Refusal
from bot.loops.definition import loop as d
from bot.loops.definition.graph import Graph
from bot.loops.definition.inputs import coerce, unknown_input
from bot.loops.definition.lint import check_graph, check_references
from bot.loops.definition.nodes import read_node
from bot.loops.definition.people import Personas
from bot.loops.definition.reader import Invalid, LineProblem, LoopReader, Section, boolean, check_name, one_of
from bot.text.files import read_text
from bot.text.typos import suggestion
from bot.text.yaml import BadLine, parse_yaml
from bot.text.yaml import Node as Yaml

MAX_NODES = 100

_TOP = ("apiVersion", "kind", "meta", "concurrency", "inputs", "contract", "graph", "start", "unattended")
_STARTS = ("manual", "cli", "http", "uds", "native_tool", "schedule")


def load_loop(path: Path | str, personas: Personas) -> d.Loop:
    """Read and check a file. Raises `Invalid`, or a plain Refusal if it cannot be read at all."""
    return parse_loop(read_text(path), str(path), personas)


def parse_loop(text: str, file: str, personas: Personas) -> d.Loop:
    """Parse and check a definition, or raise `Invalid`. `file` is the name that problems are given under."""
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
    try:
        root = parse_yaml(text, file)
    except BadLine as bad:
        raise Invalid(file, [LineProblem(bad.line, bad.reason[:1].upper() + bad.reason[1:])]) from None
    reader = LoopReader(file, text.split("\n"), personas)
    loop = _loop(Section(reader, root, "the file").only(*_TOP))
    if reader.problems:
        raise Invalid(file, reader.problems)
    return loop


def _loop(top: Section) -> d.Loop:
    reader = top.reader
    top.choice("apiVersion", (d.API_VERSION,), required=True)
    top.choice("kind", ("Loop",), required=True)
    meta = top.section("meta", "name", "description", "catalog", example="{ name: NAME }")
    catalog = meta.section("catalog", "use_when", "keywords", "category")
    inputs = {name: _input(reader, name, at) for name, at in top.entries("inputs").items()}
    section = top.section("graph", "nodes", "edges", example="{ nodes: […], edges: […] }")
    reader.unattended = top.flag("unattended")
    nodes = _nodes(section)
    edges = _edges(section, nodes)
    graph = Graph(reader.places, edges)
    loop = d.Loop(
        name=meta.read("name", _name, "", "NAME"),
        description=meta.text("description"),
        catalog=d.Catalog(
            use_when=catalog.text("use_when"),
            keywords=tuple(catalog.each("keywords", Yaml.text)),
            category=catalog.text("category"),
        ),
        concurrency=top.choice("concurrency", ("forbid", "queue", "allow"), "forbid"),
        inputs=inputs,
        contract=_contract(top.section("contract")),
        nodes=tuple(nodes[name] for name in dict.fromkeys([*graph.order, *nodes]) if name in nodes),
        edges=tuple(edges),
        start=_starts(top, inputs),
    )
    check_references(reader, loop, graph)
    check_graph(reader, loop, graph, edges)
    return loop


def _name(at: Yaml) -> str:
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,63}+", at.text()):
        raise Refusal(
            "`name` is typed in commands and URLs. Use up to 64 small letters, digits, `-` and `_`."
        )
    return at.text()


def _input(reader: LoopReader, name: str, at: Yaml) -> d.InputSpec:
    with reader.noting(at):
        check_name(name)
    fields = Section(reader, at, f"the input {at.label}").only("type", "required", "default", "description")
    kind = fields.choice("type", get_args(d.InputType), "string")
    return d.InputSpec(
        type=kind,
        required=fields.flag("required"),
        default=fields.read("default", lambda value: coerce(name, kind, value.value, reader.personas), None),
        description=fields.text("description"),
    )


def _contract(contract: Section) -> d.Contract:
    contract.only("goal", "definition_of_done", "iteration_cap", "no_progress", "budget", "terminal_states")
    progress = contract.section("no_progress", "window", "hash_fields")
    progress.each("hash_fields", lambda at: one_of(at, ("gate_verdict",)))
    budget = contract.section("budget", "tokens", "wall_clock_sec", "on_exceeded")
    states = contract.each("terminal_states", lambda at: one_of(at, d.FINAL_STATES))
    return d.Contract(
        goal=contract.template("goal", None),
        definition_of_done=contract.template("definition_of_done", None),
        iteration_cap=contract.count("iteration_cap", 1),
        no_progress=progress.count("window", 0),
        budget=d.Budget(
            tokens=budget.count("tokens", 0),
            wall_clock_sec=budget.count("wall_clock_sec", 0),
            on_exceeded=budget.choice("on_exceeded", ("halt", "escalate"), "halt"),
        ),
        terminal_states=tuple(states) or d.FINAL_STATES,
    )


def _nodes(graph: Section) -> dict[str, d.Node]:
    reader = graph.reader
    if (listed := graph.get("nodes")) and not 1 <= (count := len(listed.items())) <= MAX_NODES:
        reader.note(listed, f"A loop has 1 to {MAX_NODES} nodes, not {count}. Add one, or split the loop.")
        raise Invalid(reader.file, reader.problems)
    found = filter(None, graph.each("nodes", lambda at: read_node(reader, at), "[…]"))
    return {node.id: node for node in found}


def _edges(graph: Section, nodes: dict[str, d.Node]) -> dict[d.Edge, Yaml]:
    reader = graph.reader

    def end(at: Yaml) -> str:
        if (name := at.text()) not in reader.places:
            fix = suggestion(name, reader.places) if reader.places else "Add it under `nodes`."
            raise Refusal(f"There is no node `{name[:60]}`. {fix}")
        return name

    edges: dict[d.Edge, Yaml] = {}
    for edge in graph.each("edges", lambda at: Section(reader, at, "this edge").only("from", "to", "when")):
        source, target = edge.read("from", end, "", "NODE"), edge.read("to", end, "", "NODE")
        is_branch = isinstance(nodes.get(source), d.Branch)
        if (side := edge.get("when")) and source in nodes and not is_branch:
            reader.note(side, f"`when` picks a side of a branch, and `{source}` is no branch. Remove it.")
        when = edge.read("when", boolean, True) if is_branch else None
        if source and target:
            edges.setdefault(d.Edge(source=source, target=target, when=when), edge.at)
    return edges


def _starts(top: Section, inputs: dict[str, d.InputSpec]) -> tuple[d.Start, ...]:
    if not (listed := top.get("start")):
        return d.DirectStart(kind="manual"), d.DirectStart(kind="cli")
    if not listed.items():
        top.reader.note(listed, "With an empty `start`, nothing can run the loop. Add `{ kind: manual }`.")
    starts = top.each("start", lambda at: _start(Section(top.reader, at, "this start"), inputs))
    return tuple(filter(None, starts))


def _start(start: Section, declared: dict[str, d.InputSpec]) -> d.Start | None:
    if not (kind := start.choice("kind", _STARTS, required=True)):
        return None
    if kind != "schedule":
        start.only("kind")
        return d.DirectStart(kind=kind)
    start.only("kind", "when", "tz", "holidays", "inputs")
    reader, inputs = start.reader, {}
    given = start.entries("inputs")
    for name, at in given.items():
        with reader.noting(at):
            if name not in declared:
                raise Refusal(unknown_input(name, declared))
            if "{{" in at.text():
                raise Refusal("A schedule's inputs are fixed values, not templates. Write the value out.")
            inputs[name] = coerce(name, declared[name].type, at.text(), reader.personas)
    for name, wanted in declared.items():
        if wanted.required and wanted.default is None and name not in given:
            reader.note(
                start.at, f"The schedule lacks the required input `{name}`. Add it under its `inputs`."
            )
    when = start.read("when", lambda at: parse_when(at.text()), When(""), "weekdays 9:30")
    return d.ScheduledStart(
        cron=when.cron,
        every_weeks=when.every_weeks,
        tz=start.read("tz", lambda at: find_zone(at.text()), "", "Europe/Berlin"),
        holidays=start.read("holidays", lambda at: check_holidays(at.text()), None),
        inputs=inputs,
    )
