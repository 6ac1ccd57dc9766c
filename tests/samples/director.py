"""Makes the scripted model act differently in each run, which it knows by its topic."""

import asyncio
from dataclasses import dataclass, field

from tests.support import loops
from tests.support.office import ALEX, GENERAL
from tests.support.panel import scripted, speaker

SHORT = ("--rounds 1", "--panelists operator,skeptic", "--round-timeout 1h")
"""Keeps the sample small, and a held call from timing out while other runs move the clock."""


@dataclass
class Hold:
    """An answer that waits."""

    reached: asyncio.Event = field(default_factory=asyncio.Event)
    released: asyncio.Event = field(default_factory=asyncio.Event)

    async def wait(self):
        await asyncio.wait_for(self.reached.wait(), 20)


class Director:
    def __init__(self, stage):
        self.stage, self.moves = stage, []
        self._usual, self._cues = scripted(), {}
        stage.script = self._answer

    def cue(self, topic, name, *answers):
        """The speaker's next answers: fields to add to the usual one, a whole reply, or a Hold."""
        self._cues.setdefault((topic, name), []).extend(answers)

    def hold(self, topic, name):
        self.cue(topic, name, hold := Hold())
        return hold

    async def debate(self, topic, flags="", channel=GENERAL):
        usual = [flag for flag in SHORT if flag.split()[0] not in flags.split()]
        return await self.stage.debate(" ".join([topic, *usual, flags]), channel=channel)

    async def loop(self, question, *nodes, **top):
        await loops.publish(self.stage, *nodes, concurrency="allow", **top)
        before = {message["ts"] for message in self.stage.slack.messages(GENERAL)}
        run_id = await loops.start(self.stage, question=question)
        return run_id, await self.stage.new_thread(before=before)

    def later(self, thread, move, words, user=ALEX):
        """What a person has to `say` or `click`, once the sample is opened, for the run to go on."""
        self.moves.append(
            {"channel": thread.channel, "thread_ts": thread.ts, "move": move, "user": user, "words": words}
        )

    async def _answer(self, request):
        usual, name = await self._usual(request), speaker(request)
        for (topic, cued), answers in self._cues.items():
            if answers and cued == name and topic in request.text:
                answer = answers.pop(0)
                if isinstance(answer, Hold):
                    answer.reached.set()
                    await answer.released.wait()
                    return usual
                return usual | answer if isinstance(answer, dict) else answer
        return usual
