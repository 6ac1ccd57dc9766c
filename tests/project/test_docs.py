"""The manual's commands exist, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest
import typer

from handlers.cli.main import app

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

CLI = typer.main.get_command(app)
BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
# At the start of a line, after variables, in a container, or by its path. `/moot` is Slack's.
COMMAND = re.compile(r"(?:^ *(?:\$ )?(?:\w+=\S+ +)*|docker exec \S+ |/bin/)moot +(.+)", re.MULTILINE)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def commands(text):
    blocks = (code for language, code in BLOCK.findall(text) if language in ("", "sh", "console"))
    return [line for code in blocks for line in COMMAND.findall(code.replace("\\\n", " "))]


def unknown_words(line):
    words, command = shlex.split(re.split(r" [|&>]", line)[0], comments=True), CLI
    while hasattr(command, "commands") and words and not words[0].startswith("-"):
        name = words.pop(0)
        if name not in command.commands:
            return [name]
        command = command.commands[name]
    known = {"-h", "--help", *(flag for one in command.params for flag in (*one.opts, *one.secondary_opts))}
    return [word for word in words if re.match(r"--?[a-z]", word) and word.partition("=")[0] not in known]


def anchors(page):
    headings = re.findall(r"^#+ (.+)", BLOCK.sub("", page.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@each_page
def test_commands_and_flags_exist(page):
    assert [line for line in commands(page.read_text("utf-8")) if unknown_words(line)] == []


@each_page
def test_relative_links_resolve(page):
    links = re.findall(r"\]\((?!\w+:)([^)\s]+)\)", BLOCK.sub("", page.read_text("utf-8")))
    assert [link for link in links if not resolves(page, link)] == []


def test_mistakes_are_noticed():
    text = "```sh\nA=b moot loop walk\n/opt/bin/moot backup \\\n  --jsno\n/moot away\n```"
    assert [unknown_words(line) for line in commands(text)] == [["walk"], ["--jsno"]]
    assert not resolves(PAGES[0], "docs/nothing.md")
    assert not resolves(PAGES[0], "docs/api.md#nothing")
