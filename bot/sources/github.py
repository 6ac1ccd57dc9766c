"""Fetches a pull request, an issue or a file through GitHub's API, since its pages take no token."""

import asyncio
import json
import re
from dataclasses import replace
from typing import Any
from urllib.parse import quote, urlencode

from yarl import URL

from bot.config.config import Links
from bot.sources.document import Download, Unreadable
from bot.sources.formats.github import MEDIA_TYPE
from bot.sources.web import NotGiven, RateLimited, fetch, is_allowed, token_for

API = "https://api.github.com"
PAGE, MOST_PAGES = 100, 5
MOST_SLASHES = 3
"""In a branch's name. An address does not say where that ends and the file's path begins."""

_PATH = re.compile(r"/([\w-]+/[\w.-]+)/(?:(pull|issues)/(\d+)(?:/.*)?|(?:blob|raw)/([^/]+/.+))", re.ASCII)
_RAW_PATH = re.compile(r"/[^/]+/[^/]+/")
_NOT_UNDERSTOOD = (KeyError, TypeError, ValueError)
_SET_TOKEN = "have a token set under `links.credentials` in moot.yml"


async def read_github(address: str, links: Links) -> Download | None:
    """Return what is at an address of GitHub's, or None if it is to be read as any other page.

    A host that has a token may be a GitHub Enterprise Server, which only its API's answer tells.
    """
    try:
        url = URL(address)
    except ValueError:
        return None
    host, path = (url.host or "").removeprefix("www."), url.path
    if host == "raw.githubusercontent.com" and "github.com" in links.credentials:
        host, path = "github.com", _RAW_PATH.sub(r"\g<0>raw/", path, count=1)
    is_cloud = host == "github.com" or host.endswith(".ghe.com")
    found = _PATH.fullmatch(path)
    if not (found and (is_cloud or token_for(url, links))) or {".", ".."} & set(path.split("/")):
        return None
    if is_cloud:
        api = URL(API if host == "github.com" else f"https://api.{host}")
        token = links.credentials.get(host, "")
        links = replace(links, credentials={str(api.host_port_subcomponent): token, **links.credentials})
    else:
        api = url.origin() / "api/v3"
    base = f"{api}/repos/{found[1]}"
    if is_allowed(url, links.allow):
        links = replace(links, allow=(*links.allow, base))
    repository = _Repository(base, links)
    try:
        return await (repository.file(found[4]) if found[4] else repository.item(found[2], found[3]))
    except (NotGiven, *_NOT_UNDERSTOOD) as error:
        if not is_cloud and getattr(error, "status", 404) == 404:
            return None
        raise Unreadable(_explained(error, has_token=bool(token_for(api, links)))) from None


def _explained(error: Exception, *, has_token: bool) -> str:
    if isinstance(error, RateLimited):
        fix = "" if has_token else f" For a higher limit, {_SET_TOKEN}."
        return f"GitHub’s rate limit is used up. Share it again {error.when}.{fix}"
    if not isinstance(error, NotGiven):
        return "GitHub’s answer was not understood. Paste what matters."
    if error.status == 401 and has_token:
        return "GitHub did not accept Moot’s token, which may have expired. Whoever runs Moot can replace it."
    if error.status in (401, 403, 404):
        fix = "have Moot’s token given access to it" if has_token else _SET_TOKEN
        return f"It is not there, or is private (HTTP {error.status}). Check the link, or {fix}."
    return str(error)


class _Repository:
    """The calls for one address."""

    def __init__(self, base: str, links: Links) -> None:
        self._base, self._links = base, links
        self._lacking: set[str] = set()
        self._limit: RateLimited | None = None

    async def file(self, ref_and_path: str) -> Download:
        parts = re.sub("^refs/(?:heads|tags)/", "", ref_and_path).split("/")

        async def at(cut: int) -> Download:
            where = f"{quote('/'.join(parts[cut:]))}?{urlencode({'ref': '/'.join(parts[:cut])})}"
            return Download((await self._fetch(f"contents/{where}", "raw+json")).data, parts[-1])

        *others, last = range(1, max(min(len(parts), MOST_SLASHES + 2), 2))
        for cut in others:
            try:
                return await at(cut)
            except NotGiven as error:
                if error.status != 404:
                    raise
        return await at(last)

    async def item(self, kind: str, number: str) -> Download:
        """Gather an issue's or a pull request's lists. One that GitHub does not give is None."""
        item = await self._get(f"{'pulls' if kind == 'pull' else 'issues'}/{number}")
        if kind != "pull" and "pull_request" in item:
            return await self.item("pull", number)
        if "title" not in item:
            raise ValueError("It is no issue.")
        found = {"item": item}
        wanted = {"comments": self._list("comments", f"issues/{number}/comments")}
        if kind == "pull":
            commit = f"commits/{item['head']['sha']}"
            wanted |= {
                "checks": self._list("checks", f"{commit}/check-runs", "check_runs", filter="latest"),
                "statuses": self._list("statuses", f"{commit}/status", "statuses"),
                "reviews": self._list("reviews", f"pulls/{number}/reviews"),
                "line_comments": self._list("comments on lines", f"pulls/{number}/comments"),
                "files": self._list("files", f"pulls/{number}/files"),
            }
        found |= zip(wanted, await asyncio.gather(*wanted.values()), strict=True)
        names = [check["name"] for check in found.get("checks") or ()]
        # A fine-grained token cannot read checks. And only its workflow tells two checks of a name apart.
        if kind == "pull" and (found["checks"] is None or len(set(names)) < len(names)):
            head = item["head"]["sha"]
            found["runs"] = await self._list("workflow runs", "actions/runs", "workflow_runs", head_sha=head)
        lacks = f"GitHub did not give its {' or '.join(sorted(self._lacking))}." * bool(self._lacking)
        lacks += f" Its rate limit is used up, so share it again {self._limit.when}." if self._limit else ""
        return Download(json.dumps(found | {"lacks": lacks}).encode(), "", MEDIA_TYPE)

    async def _list(self, what: str, path: str, key: str = "", **query: str) -> list[Any] | None:
        items: list[Any] = []
        try:
            for page in range(1, MOST_PAGES + 1):
                answer = await self._get(f"{path}?{urlencode({**query, 'per_page': PAGE, 'page': page})}")
                items += answer[key] if key else answer
                if len(items) < page * PAGE:
                    return items
        except Unreadable as error:
            self._limit = error if isinstance(error, RateLimited) else self._limit
        self._lacking.add(f"{what} past the first {len(items)}" if items else what)
        return items or None

    async def _get(self, path: str) -> Any:
        return json.loads((await self._fetch(path)).data)

    async def _fetch(self, path: str, shape: str = "") -> Download:
        accept = f"application/vnd.github{f'.{shape}' if shape else '+json'}"
        return await fetch(f"{self._base}/{path}", self._links, {"Accept": accept})
