"""AG2's GroupChat, in memory. Agents hold their conversation, so each debate makes its own."""

import asyncio
import logging
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Self

import httpx
from autogen import ConversableAgent, GroupChat, GroupChatManager, LLMConfig

from benchmarks.peers.workload import JUDGE, KEY, MODEL, PANEL, TOPIC, TURNS, Debate, Style

MOST_THREADS = 4096


class SharedClient(httpx.Client):
    """AG2 copies its configuration for each agent, and each new client would load the certificates."""

    def __deepcopy__(self, memo: object) -> Self:
        return self


@asynccontextmanager
async def ready(style: Style, url: str, folder: Path) -> AsyncIterator[Debate]:
    # Each call blocks a thread of the default pool, which has only a few.
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(MOST_THREADS))
    logging.disable(logging.INFO)
    with SharedClient(
        limits=httpx.Limits(max_connections=None, max_keepalive_connections=100), timeout=600
    ) as http:
        config = LLMConfig({"model": MODEL, "base_url": url, "api_key": KEY, "http_client": http})

        def agent(name: str, role: str) -> ConversableAgent:
            return ConversableAgent(name, role, llm_config=config, human_input_mode="NEVER", silent=True)

        async def debate() -> str:
            chat = GroupChat(
                [agent(name, lens) for name, lens in PANEL.items()],
                # The topic takes a round.
                max_round=TURNS + 1,
                speaker_selection_method="auto" if style == "picked" else "round_robin",
            )
            manager = GroupChatManager(chat, llm_config=config if style == "picked" else False, silent=True)
            asker = ConversableAgent("asker", human_input_mode="NEVER", silent=True)
            await asker.a_initiate_chat(manager, message=TOPIC, silent=True, summary_method=None)
            # Outside the chat, so that no call is spent on picking the judge.
            verdict = await agent("judge", JUDGE).a_generate_reply(chat.messages)
            return str(verdict["content"] if isinstance(verdict, dict) else verdict or "")

        yield debate
