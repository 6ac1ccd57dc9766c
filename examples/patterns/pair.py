"""Two agents chat, and the sender's model sums up."""

import asyncio

from moot import Agent


async def main() -> None:
    student = Agent("Student", "You ask one short follow-up question.")
    teacher = Agent("Teacher", "You explain in two sentences.")
    result = await student.initiate_chat(
        teacher, message="Why do indexes slow down writes?", max_turns=2, summary_method="reflection_with_llm"
    )
    print(result.summary, result.cost)


asyncio.run(main())
