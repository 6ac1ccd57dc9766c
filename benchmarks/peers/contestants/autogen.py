"""AutoGen's group chats, in memory. A team holds one conversation, so each debate makes its own."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from autogen_agentchat.agents import AssistantAgent
from autogen_agentchat.teams import RoundRobinGroupChat, SelectorGroupChat
from autogen_ext.models.openai import OpenAIChatCompletionClient

from benchmarks.peers.contestants.transport import http_client
from benchmarks.peers.workload import JUDGE, KEY, MODEL, PANEL, TOPIC, TURNS, Debate, Style


@asynccontextmanager
async def ready(style: Style, url: str, folder: Path) -> AsyncIterator[Debate]:
    async with http_client() as http:
        model = OpenAIChatCompletionClient(model=MODEL, base_url=url, api_key=KEY, http_client=http)

        async def debate() -> str:
            panel = [
                AssistantAgent(name, model, description=lens, system_message=lens)
                for name, lens in PANEL.items()
            ]
            if style == "picked":
                team = SelectorGroupChat(panel, model, max_turns=TURNS)
            else:
                team = RoundRobinGroupChat(panel, max_turns=TURNS)
            talk = await team.run(task=TOPIC)
            # Outside the team, so that no call is spent on picking the judge.
            ruling = await AssistantAgent("judge", model, system_message=JUDGE).run(task=talk.messages)
            return str(ruling.messages[-1].to_text())

        yield debate
