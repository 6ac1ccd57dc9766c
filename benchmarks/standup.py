"""The CPU that one standup by direct message takes, by its number of people.

Moot, the playground and the scripted model share this process, so the figure includes all three.
"""

import argparse
import asyncio
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from handlers.playground.workspace import UserGroup
from tests.support.office import GENERAL, Office


async def measure(size: int, folder: Path) -> float:
    office, people = Office(folder), tuple(f"U0P{number:04}" for number in range(size))
    for user in people:
        office.slack.add_user(user, f"Person {user[3:]}")
        office.slack.invite(GENERAL, user)
    office.slack.slack.workspace.groups["S0ALL"] = UserGroup("S0ALL", "all", people)
    await office.open()
    await office.command(
        "/moot standup add --when daily 3:00 --participants @all --dm --digest-only --collect 2h"
    )
    began = time.process_time()
    await office.command("/moot standup run")
    await office.idle()
    for number, user in enumerate(people):
        await office.write(user, "Wrote docs. " + "I am stuck on the VPN." * (number % 10 == 0))
    await office.idle()
    office.clock.advance(61)
    await office.new_thread()
    await office.idle()
    seconds = time.process_time() - began
    await office.close()
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, nargs="+", default=[25, 250])
    for size in parser.parse_args().people:
        with TemporaryDirectory() as folder:
            seconds = asyncio.run(measure(size, Path(folder)))
        print(f"{size:5} people: {seconds:5.1f} s of CPU, {1000 * seconds / size:.0f} ms each", flush=True)


if __name__ == "__main__":
    main()
