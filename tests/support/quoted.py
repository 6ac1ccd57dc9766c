"""Reads a file that a test has made."""

from bot.sources.document import Download
from bot.sources.formats import parse


def read(data, name="a"):
    return parse(Download(data, name, url="https://example.com/docs/plans"))


def lines(data):
    return [line for part in read(data).parts for line in part.text.split("\n")]


def placed(data):
    return [(part.place, part.text) for part in read(data).parts]
