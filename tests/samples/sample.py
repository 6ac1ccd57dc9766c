"""A sample's three files: a database, the Slack that it was written in, and what it showed."""

import itertools
import json
from dataclasses import asdict, dataclass
from pathlib import Path

from sqlalchemy import select

from bot.decisions.records import records
from bot.discussion.report import full_report
from bot.loops import store
from bot.runs import listing
from bot.standups import registry
from bot.standups.report import standup_report
from handlers.playground.workspace import Conversation, File
from storage import decisions, tables
from storage.scope import Scope

FOLDER = Path(__file__).parent
ALL = 1000


@dataclass(frozen=True)
class Sample:
    format: str
    folder: Path = FOLDER

    @property
    def database(self):
        """Not `.db`, which git ignores."""
        return self.folder / f"{self.format}.sqlite"

    def read(self, part):
        return json.loads((self.folder / f"{self.format}.{part}.json").read_text())

    def write(self, part, data):
        text = json.dumps(data, separators=(",", ":"))
        (self.folder / f"{self.format}.{part}.json").write_text(f"{text}\n")


def samples():
    return [Sample(file.stem) for file in sorted(FOLDER.glob("*.sqlite"))]


def shown(view):
    """Both what is folded from events and what is read from summary rows."""
    rows = view.db.execute(select(tables.runs.c.id, tables.runs.c.kind).order_by(tables.runs.c.number))
    return {
        "runs": {
            run_id: store.described(view, run_id) if kind == "loop" else full_report(view.load(run_id))
            for run_id, kind in rows.all()
        },
        "discussions": listing.page(view, listing.Filters(limit=ALL))["runs"],
        "loops": store.page(view, limit=ALL)["runs"],
        "decisions": records(view.db, decisions.numbered(view.db, decisions.newest(view.db, Scope(), ALL))),
        "standups": [standup_report(view, entry) for entry in registry.every(view)],
    }


def slack_state(playground):
    workspace = playground.slack.workspace
    files = [asdict(file) | {"content": file.content.decode()} for file in workspace.files.values()]
    for file in files:
        # These name the playground's port, and every file has been read.
        del file["info"]["url_private"], file["info"]["url_private_download"]
    channels = list(map(asdict, workspace.channels.values()))
    return {"serial": int(workspace.new_id("")), "channels": channels, "files": files}


def put_slack_state(playground, state):
    workspace = playground.slack.workspace
    workspace.channels = {channel["id"]: Conversation(**channel) for channel in state["channels"]}
    # A file that Slack no longer has would be taken for deleted.
    for file in state.get("files", ()):
        workspace.files[file["info"]["id"]] = File(file["info"], file["content"].encode(), file["channel"])
    # A command with an id that was used before would be taken for a repeat.
    workspace._serial = itertools.count(state["serial"])
