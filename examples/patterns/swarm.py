"""Agents hand the talk to each other, share variables, and use a tool."""

import asyncio

from moot import Agent, initiate_swarm_chat, tool


@tool(read_only=True)
def order_status(order: int) -> str:
    """Where an order is."""
    return {1042: "lost in transit"}.get(order, "unknown")


async def main() -> None:
    triage = Agent("Triage", "You find out what happened. Hand refunds to Refunds.", tools=[order_status])
    refunds = Agent("Refunds", "You say whether a refund is due. Lost orders get one.")
    result = await initiate_swarm_chat(
        triage, "Order 1042 never came.", [triage, refunds], context_variables={"plan": "gold"}, max_rounds=4
    )
    print(result.summary, result.context_variables)


asyncio.run(main())
