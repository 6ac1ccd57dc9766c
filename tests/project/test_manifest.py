from urllib.parse import parse_qs, urlsplit

from ruamel.yaml import YAML

from handlers.slack.manifest import creation_link, manifest
from tests.support.shell import ROOT

load = YAML(typ="safe").load


def test_the_file_and_the_readmes_link_hold_the_manifest_that_the_tests_run_with():
    assert load(ROOT / "manifest.yml") == manifest()
    assert creation_link() in (ROOT / "README.md").read_text()


async def test_the_command_prints_the_manifest_and_its_link_for_http_mode_too(moot):
    done = await moot.run("manifest", "--url", "https://moot.example.com/")
    printed, link = load(done.out), done.out.split()[-1]
    assert load(parse_qs(urlsplit(link).query)["manifest_yaml"][0]) == printed
    settings = printed["settings"]
    urls = [settings[part]["request_url"] for part in ("event_subscriptions", "interactivity")]
    urls += [command["url"] for command in printed["features"]["slash_commands"]]
    assert urls == ["https://moot.example.com/slack/events"] * 4 and not settings["socket_mode_enabled"]
    assert (await moot.run("manifest", "--url", "moot.example.com")).code == 2
