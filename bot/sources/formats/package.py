"""Opens the zip of XML parts that an Office or OpenDocument file is.

Names lose their namespaces, so that a Strict file reads like any other. `r:id` and its kin keep a prefix.
"""

import io
import posixpath
import zipfile
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element, fromstring, iterparse

from bot.sources.document import MAX_BYTES, Unreadable


class Relation(NamedTuple):
    """What a part points to: another part, or an address."""

    kind: str
    target: str


class Package:
    """Only the parts that are read count towards the limit, and so no picture does."""

    def __init__(self, data: bytes) -> None:
        self._archive, self._room = zipfile.ZipFile(io.BytesIO(data)), MAX_BYTES
        self._members = {_key(member.filename): member for member in self._archive.infolist()}

    def __contains__(self, name: str) -> bool:
        return _key(name) in self._members

    def read(self, name: str) -> bytes:
        member = self._members[_key(name)]
        # No member can be unpacked past the size that it states.
        self._room -= member.file_size
        if self._room < 0:
            raise Unreadable(
                "It is over 20 MB once unpacked, which is the limit. Give the part that matters."
            )
        return self._archive.read(member)

    def xml(self, name: str) -> Element:
        """Parse a part. One that is missing is empty."""
        root = fromstring(self.read(name)) if name in self else Element("")
        for element in root.iter():
            element.tag = _tag(element.tag)
            if element.attrib:
                element.attrib = {attribute_name(key): value for key, value in element.items()}
        return root

    def stream(self, name: str, *tags: str) -> Iterator[Element]:
        """Yield a long part's elements with these tags, and forget each afterwards."""
        for _, element in iterparse(io.BytesIO(self.read(name))):
            element.tag = tag = _tag(element.tag)
            if tag in tags:
                yield element
                element.clear()

    def relations(self, name: str) -> dict[str, Relation]:
        """Return what a part points to, by id. The package's own have the name ""."""
        folder, file = posixpath.split(name)
        found = {}
        for one in self.xml(posixpath.join(folder, "_rels", f"{file}.rels")):
            target = one.get("Target", "")
            if one.get("TargetMode") != "External":
                target = posixpath.normpath(posixpath.join(folder, target)).lstrip("/")
            found[one.get("Id", "")] = Relation(one.get("Type", "").rpartition("/")[2], target)
        return found


def targets(relations: dict[str, Relation], kind: str) -> list[str]:
    return [one.target for one in relations.values() if one.kind == kind]


def first_target(relations: dict[str, Relation], kind: str) -> str:
    return next(iter(targets(relations, kind)), "")


def target_of(relations: dict[str, Relation], element: Element | None, name: str = "r:id") -> str:
    found = relations.get(element.get(name, "")) if element is not None else None
    return found.target if found else ""


def value_at(element: Element | None, path: str, name: str = "val", default: str = "") -> str:
    """Return an attribute of the first element at a path."""
    found = None if element is None else element.find(path)
    return default if found is None else found.get(name, default)


def is_on(element: Element | None) -> bool:
    """Read a switch such as `<strike/>`, which is on unless it says otherwise."""
    return element is not None and element.get("val") not in ("0", "false", "off", "none")


def is_true(text: str | None) -> bool:
    return text in ("1", "true", "on")


def whole(text: str | None, default: int = 0) -> int:
    """Read a whole number that may be missing."""
    try:
        return int(text or "")
    except ValueError:
        return default


def _key(name: str) -> str:
    return unquote(name).replace("\\", "/").removeprefix("./").lstrip("/").lower()


@cache
def _tag(name: str) -> str:
    return name.rpartition("}")[2]


@cache
def attribute_name(name: str) -> str:
    return "r:" * ("/relationships}" in name) + _tag(name)
