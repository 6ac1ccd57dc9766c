"""GitHub's API, as a server of the test's own gives it."""

import pytest
from aiohttp import web

from bot.config.config import Links
from bot.sources import github
from bot.sources.document import Unreadable
from bot.sources.formats import parse
from tests.support.documents import Site, answering

PULL = "https://github.com/acme/shop/pull/12/files#diff-1"
DANA, LEE = {"login": "dana"}, {"login": "lee"}
ITEM = {"title": "Move to SQS", "user": DANA, "state": "open", "body": "Drops Kafka.<!-- Say why. -->"}
HEAD = {"head": {"sha": "abc"}, "base": {"ref": "main"}}
FORBIDDEN = answering(status=403, text='{"message": "Resource not accessible by personal access token"}')


def check(name, conclusion, suite):
    return {"name": name, "status": "in_progress", "conclusion": conclusion, "check_suite": {"id": suite}}


def run(number, name, conclusion, event="push"):
    names = {"id": number, "check_suite_id": number, "workflow_id": name, "name": name, "event": event}
    return names | {"status": "completed", "conclusion": conclusion}


class GitHub(Site):
    prefix = ""

    def give(self, path, answer, key=None):
        async def page(request):
            if not isinstance(answer, list):
                return web.json_response(answer)
            size, number = int(request.query.get("per_page", 30)), int(request.query.get("page", 1))
            items = answer[(number - 1) * size : number * size]
            return web.json_response({key: items} if key else items)

        self.pages[f"{self.prefix}/repos/acme/shop/{path}"] = answer if callable(answer) else page

    def give_a_pull_request(self):
        self.give("pulls/12", ITEM | HEAD)
        self.give("commits/abc/check-runs", [], "check_runs")
        self.give("commits/abc/status", [], "statuses")
        for path in ("issues/12/comments", "pulls/12/reviews", "pulls/12/comments", "pulls/12/files"):
            self.give(path, [])

    async def read(self, url=PULL, **links):
        document = parse(await github.read_github(url, Links(**{"allow": (self.url,), **links})))
        return {part.place: part.text for part in document.parts} | {"lacks": document.lacks}


@pytest.fixture
async def hub(monkeypatch):
    hub = await GitHub().start()
    monkeypatch.setattr(github, "API", hub.url)
    hub.give_a_pull_request()
    yield hub
    await hub.stop()


async def test_a_pull_request_is_read_with_its_reviews_comments_on_lines_and_diff(hub):
    reviews = [("CHANGES_REQUESTED", "No rollback."), ("COMMENTED", ""), ("APPROVED", ""), ("PENDING", "Hm")]
    hub.give("pulls/12/reviews", [{"user": LEE, "state": state, "body": body} for state, body in reviews])
    on = {"user": LEE, "path": "queue.py"}
    hub.give(
        "pulls/12/comments", [on | {"line": 8, "body": "Loses order."}, on | {"line": None, "body": "Typo"}]
    )
    patch = "@@ -7,2 +7,2 @@ def send():\n     try:\n-        retry(3)\n+        pass\n\\ No newline"
    files = [{"filename": "queue.py", "patch": patch}, {"filename": "big.sql", "status": "removed"}]
    hub.give("pulls/12/files", [file | {"additions": 1, "deletions": 1} for file in files])
    assert await hub.read(credentials={"github.com": "sesame"}) == {
        "state": "“Move to SQS”, by dana, is open.",
        "description": "Drops Kafka.",
        "checks": "No checks have run on its last commit.",
        "review by lee, who reviewed it again later": "Changes requested. No rollback.",
        "review by lee": "Approved.",
        "comment by lee on queue.py, line 8": "Loses order.",
        "comment by lee on queue.py, at code that has changed since": "Typo",
        "files changed": "queue.py (+1 −1). big.sql (deleted, +1 −1).",
        "diff of queue.py, line 7": "     try:\n-        retry(3)\n+        pass",
        "lacks": "Moot left out its diffs that GitHub finds too large.",
    }
    assert {request.headers["Authorization"] for request in hub.requests} == {"Bearer sesame"}


@pytest.mark.parametrize(
    ("checks", "runs", "told"),
    [
        (
            [check("test", "failure", 1), check("test", "success", 2)],
            FORBIDDEN,
            "Checks: 1 failure, 1 success. test: failure.",
        ),
        (
            [check("test", "failure", 1), check("test", "cancelled", 2), check("test", None, 3)],
            [run(3, "Web", None), run(2, "Web", "cancelled"), run(1, "API", "failure")],
            "Checks: 1 failure, 1 in progress. API (push) / test: failure. Web (push) / test: in progress.",
        ),
        (
            [*(check(f"job {n}", "success", 1) for n in range(100)), check("e2e", "timed_out", 1)],
            [],
            "Checks: 100 success, 1 timed out. e2e: timed out.",
        ),
        (
            FORBIDDEN,
            [run(3, "CI", "success"), run(2, "CI", "failure", "pull_request"), run(1, "CI", "failure")],
            "Known checks: 1 success, 1 failure. Checks outside GitHub Actions are unknown, and may have "
            "failed. CI (pull_request): failure.",
        ),
        (FORBIDDEN, FORBIDDEN, "Checks are unknown, and may have failed."),
    ],
)
async def test_every_latest_check_counts_and_those_that_cannot_be_read_are_unknown(hub, checks, runs, told):
    hub.give("commits/abc/check-runs", checks, "check_runs")
    hub.give("actions/runs", runs, "workflow_runs")
    assert (await hub.read())["checks"] == told
    assert all(one.query["head_sha"] == "abc" for one in hub.requests if one.path.endswith("/actions/runs"))


@pytest.mark.parametrize(
    ("fields", "told"),
    [
        (HEAD | {"merged": True, "merged_at": "2026-03-02T10:00:00Z"}, "was merged into main on 2026-03-02."),
        (HEAD | {"merged": False, "mergeable": False}, "was closed without being merged."),
        ({"state_reason": "not_planned"}, "was closed as not planned."),
    ],
)
async def test_how_it_ended_is_said_even_of_a_pull_request_that_is_linked_as_an_issue(hub, fields, told):
    item = ITEM | {"state": "closed"}
    hub.give("issues/12", item | ({"pull_request": {}} if "head" in fields else fields))
    hub.give("pulls/12", item | fields)
    assert (await hub.read("https://github.com/acme/shop/issues/12"))["state"].endswith(told)


@pytest.mark.parametrize(
    ("refusal", "when"),
    [
        (
            {"status": 403, "headers": {"x-ratelimit-remaining": "0", "x-ratelimit-reset": "1767258030"}},
            "after 09:01 UTC",
        ),
        ({"status": 429, "headers": {"retry-after": "60"}}, "in 1 min"),
        (
            {
                "status": 403,
                "text": '{"message": "A secondary rate limit"}',
                "content_type": "application/json",
            },
            "in a few minutes",
        ),
    ],
)
async def test_a_rate_limit_is_named_whichever_call_meets_it(hub, refusal, when):
    hub.give("pulls/12/reviews", answering(**refusal))
    lacks = (await hub.read())["lacks"]
    assert lacks == f"GitHub did not give its reviews. Its rate limit is used up, so share it again {when}."
    hub.give("pulls/12", answering(**refusal))
    with pytest.raises(Unreadable, match=f"rate limit is used up. Share it again {when}"):
        await hub.read()


@pytest.mark.parametrize(
    "url",
    [
        "https://github.com/acme/shop/blob/fix/tax/docs/price%20list.csv#L2",
        "https://raw.githubusercontent.com/acme/shop/refs/heads/fix/tax/docs/price%20list.csv",
    ],
)
async def test_a_file_is_read_by_its_format_from_a_branch_with_a_slash(hub, url):
    hub.give("contents/docs/price list.csv", answering(text="Plan,Price\nTeam,9000\n"))
    assert "Plan | Price\nTeam | 9000" in (await hub.read(url, credentials={"github.com": "sesame"})).values()
    last = hub.requests[-1]
    assert (last.query["ref"], last.headers["Accept"]) == ("fix/tax", "application/vnd.github.raw+json")


async def test_an_enterprise_server_is_asked_with_its_own_token_and_another_host_is_a_page(hub):
    tokens = {f"127.0.0.1:{hub.port}": "ours", "github.com": "theirs"}
    links, url = Links(allow=(f"{hub.url}/acme",), credentials=tokens), f"{hub.url}/acme/shop/pull/12"
    assert await github.read_github(url, Links(allow=(hub.url,))) is None and not hub.requests
    assert await github.read_github(url, links) is None
    hub.prefix = "/api/v3"
    hub.give_a_pull_request()
    assert (await hub.read(url, allow=links.allow, credentials=tokens))["description"] == "Drops Kafka."
    assert {request.headers["Authorization"] for request in hub.requests} == {"Bearer ours"}


async def test_a_path_does_not_lead_the_token_out_of_its_repository(hub):
    url = "https://github.com/acme/shop/blob/main/a%2F..%2F..%2F..%2Fuser"
    assert await github.read_github(url, Links(allow=(hub.url,))) is None and not hub.requests
