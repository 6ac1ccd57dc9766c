"""LangGraph with its SQLite checkpointer, at the default durability. One graph serves all debates."""

import operator
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, TypedDict

from langchain_openai import ChatOpenAI
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import END, START, StateGraph
from langgraph.types import Command

from benchmarks.peers.contestants.transport import http_client
from benchmarks.peers.workload import JUDGE, KEY, MODEL, PANEL, PICK_CUE, ROUNDS, TOPIC, TURNS, Debate, Style


class Talk(TypedDict):
    topic: str
    # Plain strings are cheaper to checkpoint than message objects.
    turns: Annotated[list[str], operator.add]
    verdict: str


async def ask(model: ChatOpenAI, role: str, talk: Talk) -> str:
    heard = "\n\n".join([talk["topic"], *talk["turns"]])
    return str((await model.ainvoke([("system", role), ("user", heard)])).content)


def panelist(model: ChatOpenAI, name: str) -> Callable[[Talk], Awaitable[dict[str, Any]]]:
    async def speak(talk: Talk) -> dict[str, Any]:
        return {"turns": [f"{name}: {await ask(model, PANEL[name], talk)}"]}

    return speak


def add_steps(graph: StateGraph, model: ChatOpenAI, steps: list[list[str]]) -> None:
    """Those in one step speak at once. Fixed edges cost less than a loop with a router."""
    layers = [[START]]
    for number, names in enumerate(steps):
        layers.append([f"{name}_{number}" for name in names])
        for node, name in zip(layers[-1], names, strict=True):
            graph.add_node(node, panelist(model, name))
    for before, after in pairwise([*layers, ["judge"]]):
        for node in after:
            graph.add_edge(before if len(before) > 1 else before[0], node)


def add_supervisor(graph: StateGraph, model: ChatOpenAI) -> None:
    role = f"You chair a panel: {PANEL}. Say who speaks next. {PICK_CUE}"

    async def supervisor(talk: Talk) -> Command:
        return Command(goto="judge" if len(talk["turns"]) == TURNS else await ask(model, role, talk))

    graph.add_node("supervisor", supervisor, destinations=(*PANEL, "judge"))
    graph.add_edge(START, "supervisor")
    for name in PANEL:
        graph.add_node(name, panelist(model, name))
        graph.add_edge(name, "supervisor")


def build(style: Style, model: ChatOpenAI) -> StateGraph:
    async def judge(talk: Talk) -> dict[str, Any]:
        return {"verdict": await ask(model, JUDGE, talk)}

    graph = StateGraph(Talk)
    graph.add_node("judge", judge)
    graph.add_edge("judge", END)
    if style == "picked":
        add_supervisor(graph, model)
    else:
        one_round = [list(PANEL)] if style == "panel" else [[name] for name in PANEL]
        add_steps(graph, model, one_round * ROUNDS)
    return graph


@asynccontextmanager
async def ready(style: Style, url: str, folder: Path) -> AsyncIterator[Debate]:
    async with http_client() as http, AsyncSqliteSaver.from_conn_string(str(folder / "graph.db")) as saver:
        model = ChatOpenAI(model=MODEL, base_url=url, api_key=KEY, http_async_client=http)
        graph = build(style, model).compile(checkpointer=saver)

        async def debate() -> str:
            thread = {"configurable": {"thread_id": uuid.uuid4().hex}}
            return str((await graph.ainvoke({"topic": TOPIC, "turns": []}, thread))["verdict"])

        yield debate
