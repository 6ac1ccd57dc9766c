"""The deploy files cannot be run in a test, so what they say is held against the project."""

import re
import tomllib

import pytest
import yaml

from bot.config.settings import _NAMES, load_settings
from tests.support.shell import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
DOCKERFILE = (ROOT / "Dockerfile").read_text()
SERVICE = yaml.safe_load((ROOT / "deploy/compose.yml").read_text())["services"]["moot"]


def test_the_image_is_built_from_all_that_the_wheel_needs_and_no_more():
    lines = re.findall(r"^COPY (?!--from)(.+) \S+$", DOCKERFILE, re.MULTILINE)
    copied = {name for line in lines for name in line.split()}
    packaged = PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["only-include"]
    assert copied == {*packaged, PROJECT["project"]["readme"], "pyproject.toml", "constraints.txt", "LICENSE"}
    assert all((ROOT / name).exists() for name in copied)
    assert copied == set(re.findall(r"^!(.+)$", (ROOT / ".dockerignore").read_text(), re.MULTILINE))


def test_the_extras_are_real():
    extras = f"{re.search(r'ARG EXTRAS=(.+)', DOCKERFILE)[1]},{SERVICE['build']['args']['EXTRAS']}"
    assert set(extras.split(",")) <= set(PROJECT["project"]["optional-dependencies"])


@pytest.mark.parametrize(
    "file", ["Dockerfile", "deploy/compose.yml", "deploy/moot.service", "docs/deploy.md"]
)
def test_the_settings_are_real(file):
    assert set(re.findall(r"\b(?:MOOT|SLACK|OPENAI)_[A-Z_]+", (ROOT / file).read_text())) <= set(_NAMES)


def test_compose_publishes_the_servers_port_on_loopback_only(tmp_path):
    settings = load_settings(SERVICE["environment"], tmp_path / ".env")
    [port] = SERVICE["ports"]
    assert port.startswith("127.0.0.1:") and port.endswith(f":{settings.port}")


def test_compose_puts_moot_yml_where_the_server_looks():
    folder = re.findall(r"^WORKDIR (.+)$", DOCKERFILE, re.MULTILINE)[-1]
    mounts = {one["source"]: one["target"] for one in SERVICE["volumes"] if isinstance(one, dict)}
    assert mounts == {"../moot.yml": f"{folder}/moot.yml"}
