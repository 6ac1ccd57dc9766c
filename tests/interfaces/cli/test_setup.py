import pytest

from tests.support.office import GENERAL
from tests.support.shell import finished


async def setup(moot, slack, *answers):
    process = await moot.start("setup", SLACK_API_URL=slack.api_url, OPENAI_BASE_URL="", MOOT_MODEL="")
    process.stdin.write("".join(f"{answer}\n" for answer in answers).encode())
    process.stdin.close()
    return await finished(process)


async def test_each_token_is_checked_as_it_comes_and_none_is_asked_twice(moot, slack, model):
    (moot.folder / ".env").write_text("# Ours\nMOOT_PORT=0", "utf-16")
    model.script = lambda request: "Hello."
    first = await setup(moot, slack, slack.app_token, "xoxb-wrong", f" “{slack.bot_token}” ")
    assert first.code == 2 and first.out.count("FAIL") == 2 and "manifest_yaml=" in first.out
    done = await setup(moot, slack, slack.app_token, model.url, "house-model", "")
    assert done.code == 0 and "/debate" in done.out and "manifest_yaml=" not in done.out
    assert "moot doctor --channel CHANNEL" in done.out and not slack.messages(GENERAL)
    assert slack.bot_token not in first.out + done.out
    saved = moot.folder / ".env"
    assert saved.stat().st_mode & 0o777 == 0o600 and saved.read_text().startswith("# Ours\nMOOT_PORT=0\n")
    assert (await moot.run("doctor", SLACK_API_URL=slack.api_url, OPENAI_BASE_URL="")).code == 0


async def test_it_ends_by_offering_to_try_a_channel(moot, slack, model):
    model.script = lambda request: "Hello."
    typo = await setup(moot, slack, slack.bot_token, slack.app_token, model.url, "house-model", "", "genral")
    assert typo.code == 1 and "Did you mean `general`?" in typo.out and "Moot is set up" not in typo.out
    done = await setup(moot, slack, "#general")
    assert done.code == 0 and "ok    event" in done.out and "Moot is set up" in done.out


@pytest.mark.parametrize(
    ("entry", "fix"),
    [
        ("{token_env: CI_TOKEN}", "needs `token_env`"),
        ("{token_env: UNSET, channels: [a]}", "`UNSET` is not set"),
        ("{token_env: CI_TOKEN, channels: a}", "at least 16 characters"),
    ],
)
async def test_a_scoped_token_that_is_set_wrongly_is_refused_with_the_fix(moot, entry, fix):
    (moot.folder / "moot.yml").write_text(f"tokens:\n  ci: {entry}")
    assert fix in (await moot.run("doctor", CI_TOKEN="short")).out
