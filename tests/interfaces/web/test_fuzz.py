import asyncio
import json
import sys
from pathlib import Path

import pytest

from bot.config.config import Limits

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


@pytest.mark.slow
async def test_schemathesis_finds_no_500_and_no_answer_that_the_document_lacks(office, api, tmp_path):
    await office.restart(limits=Limits(day_tokens=100_000))
    run = await api.start(rounds=1)
    standup = {"name": "daily", "channel": "launch", "when": "weekdays 9:30", "tz": "UTC"}
    await api.call("POST", "/api/standups", 201, json=standup)
    # With made-up ids nearly every request would end at a 404.
    (tmp_path / "schemathesis.toml").write_text(
        f'[parameters]\n"path.id" = "{run["id"]}"\n"path.name" = "daily"\n"query.block" = 0\n'
    )
    (tmp_path / "openapi.json").write_text(json.dumps(await api.get("/api/openapi.json")))
    process = await asyncio.create_subprocess_exec(
        Path(sys.executable).with_name("schemathesis"),
        *("run", "openapi.json", "--url", office.process.url, "--checks", CHECKS, "--phases", "fuzzing"),
        *("--header", f"Authorization: Bearer {office.process.token.value}"),
        *("--seed", "7", "--max-examples", "12", "--generation-database", "none", "--no-shrink"),
        *("--suppress-health-check", "all", "--request-timeout", "60", "--max-redirects", "0"),
        cwd=tmp_path,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
    )
    try:
        output, _ = await process.communicate()
    finally:
        if process.returncode is None:
            process.kill()
    assert process.returncode == 0, output.decode()
