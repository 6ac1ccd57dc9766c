from ruamel.yaml import YAML

from handlers.slack.manifest import COMMANDS, EVENTS, SCOPES, SHORTCUTS
from tests.support.shell import ROOT


def test_the_manifest_asks_for_what_the_tests_run_with():
    manifest = YAML(typ="safe").load(ROOT / "manifest.yml")
    features, settings = manifest["features"], manifest["settings"]
    assert tuple(manifest["oauth_config"]["scopes"]["bot"]) == SCOPES
    assert tuple(settings["event_subscriptions"]["bot_events"]) == EVENTS
    assert {entry["command"]: entry["usage_hint"] for entry in features["slash_commands"]} == COMMANDS
    assert {entry["callback_id"]: entry["name"] for entry in features["shortcuts"]} == SHORTCUTS
    assert all(entry["should_escape"] for entry in features["slash_commands"])
    assert settings["interactivity"]["is_enabled"] and settings["socket_mode_enabled"]
