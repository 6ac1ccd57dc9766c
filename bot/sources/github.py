"""Reads a pull request or an issue through GitHub's API, since its page shows little without a browser."""

import asyncio
import json
import re
from collections import Counter
from dataclasses import replace
from typing import Any

from bot.config.config import Links
from bot.sources.document import Document, Part, Unreadable
from bot.sources.web import fetch

API = "https://api.github.com"
ADDRESS = re.compile(
    r"https?://(?:www\.)?github\.com/([\w-]+/[\w-][\w.-]*|[\w-]+/\.\w[\w.-]*)/(pull|issues)/(\d+)(?:[/?#].*)?"
)
PAGE = 100
_PASSED = ("success", "neutral", "skipped")


async def read_github(repository: str, kind: str, number: str, links: Links) -> Document:
    """Return the description, state and comments, and for a pull request its checks, reviews and files."""
    tokens = links.credentials
    if "github.com" in tokens:
        links = replace(links, credentials={"api.github.com": tokens["github.com"], **tokens})
    lacking: list[str] = []

    async def get(path: str) -> Any:
        found = await fetch(
            f"{API}/repos/{repository}/{path}", links, {"Accept": "application/vnd.github+json"}
        )
        return json.loads(found.data)

    async def listed(what: str, path: str, key: str = "") -> list[Any]:
        try:
            found = await get(f"{path}?per_page={PAGE}")
        except Unreadable:
            lacking.append(f"its {what}")
            return []
        items = list(found[key] if key else found)
        lacking.extend([f"its {what} past the first {PAGE}"] * (len(items) >= PAGE))
        return items

    item = await get(f"{'pulls' if kind == 'pull' else 'issues'}/{number}")
    parts = [Part(_state(item), "state"), Part(item.get("body") or "", "description")]
    wanted = [listed("comments", f"issues/{number}/comments")]
    if kind == "pull":
        commit = f"commits/{item['head']['sha']}"
        wanted += [
            listed("checks", f"{commit}/check-runs", "check_runs"),
            listed("statuses", f"{commit}/status", "statuses"),
            listed("reviews", f"pulls/{number}/reviews"),
            listed("files", f"pulls/{number}/files"),
        ]
    comments, *rest = await asyncio.gather(*wanted)
    parts += _pull_request(*rest) if rest else []
    parts += [Part(one["body"] or "", f"comment by {_author(one)}", one.get("html_url")) for one in comments]
    return Document(parts, f"GitHub did not give {' or '.join(sorted(lacking))}." * bool(lacking))


def _state(item: dict[str, Any]) -> str:
    is_draft = item.get("draft") and item["state"] == "open"
    state = "merged" if item.get("merged") else "a draft" if is_draft else item["state"]
    labels = ", ".join(label["name"] for label in item.get("labels", ()))
    conflict = " It has conflicts." * (item.get("mergeable") is False)
    return f"“{item['title']}”, by {_author(item)}, is {state}.{conflict}" + (
        labels and f" Labels: {labels}."
    )


def _pull_request(checks: list[Any], statuses: list[Any], reviews: list[Any], files: list[Any]) -> list[Part]:
    outcomes = {one["name"]: one["conclusion"] or one["status"] for one in checks}
    outcomes |= {one["context"]: one["state"] for one in statuses}
    counts = ", ".join(f"{times} {outcome}" for outcome, times in Counter(outcomes.values()).items())
    others = [f"{name}: {outcome}." for name, outcome in outcomes.items() if outcome not in _PASSED]
    changed = " ".join(f"{one['filename']} (+{one['additions']} −{one['deletions']})." for one in files)
    return [
        Part(" ".join([f"Checks: {counts}.", *others]) if outcomes else "", "checks"),
        Part(changed, "files changed"),
        *(
            Part(
                f"{one['state'].replace('_', ' ').capitalize()}. {one['body'] or ''}",
                f"review by {_author(one)}",
                one.get("html_url"),
            )
            for one in reviews
        ),
    ]


def _author(item: dict[str, Any]) -> str:
    return str((item.get("user") or {}).get("login", "someone"))
