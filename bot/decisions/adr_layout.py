"""Splits a decision record into its title and its labelled parts.

A label may be a key of the front matter, a heading, the start of a line, or a table's header.
"""

import html
import posixpath
import re
import tomllib
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

_FIELDS = {
    "title": "title|feature name|titel|titre|t[ií]tulo|タイトル|标题",
    "status": "(?:current |decision |adr )?status|state|estado|statut|[ée]tat|stato|статус"
    "|ステータス|状態|状态|狀態|상태",
    "date": "date|decision date|date (?:decided|accepted|of decision)|(?:decided|accepted|approved) on"
    "|decided|datum|fecha|data|дата|日付|決定日|日期|날짜",
    "created": "(?:date )?created(?: on| at)?|(?:start|creation) date",
    "updated": "(?:last )?(?:updated|modified)",
    "by": "deciders?|decision makers?|decided by|entscheider|d[ée]cideurs|decisores|決定者|决策者",
    "author": "authors?|autor(?:en|es)?|auteurs?|авторы?|作成者|作者",
    "supersedes": "super[sc]edes|replaces",
    "superseded_by": "(?:super[sc]ee?ded|replaced) by",
}
_SECTIONS = {
    "decision": "(?:the |our |final |proposed )?d[eé]cisi[oó]n(?:s|es)?(?: outcome| made| taken| prise)?"
    "|entscheidung|decisão|decisione|besluit|beslissing|beslut|decyzja|решение|決定(?:事項|内容)?|决[定策]|결정",
    "outcome": "outcome|resolution|chosen (?:option|solution)|ergebnis",
    "what": "what|what (?:we|was) decided|what did we decide|solution",
    "proposal": "proposal|proposed (?:solution|design|change)",
    "summary": "summary",
    "why": "why|rationale|justification|reasons?|reasoning|begründung|justificación|justificativa|обоснование"
    "|根拠|理由|근거",
    "context": "context[eo]?|background|problem(?: statement| description)?|issue|kontext|kontekst|contesto"
    "|контекст|コンテキスト|背景|上下文|배경|맥락",
    "motivation": "motivation",
    "aside": "(?:positive |negative )?consequences|(?:considered )?(?:options|alternatives)(?: considered)?"
    "|konsequenzen|cons[ée]quences|consecuencias|consequências|последствия|結果|影響|后果",
    "changelog": "change ?log|(?:change |revision |version |document |status )?history|revisions",
    "links": "links|references|related(?: decisions| adrs| records)?|more information",
}
_LABELS = {name: re.compile(words, re.IGNORECASE) for name, words in (_FIELDS | _SECTIONS).items()}
_BODY = _SECTIONS.keys() - {"changelog", "links", "summary"}
"""Once one of these has begun, `Status: …` may be that of an option."""

_FRONT = re.compile(r"\A\s*+(---|\+\+\+)[ \t]*+\n(.*?)^(?:\1|\.\.\.)[ \t]*+$\n?", re.DOTALL | re.MULTILINE)
_LABELLED = re.compile(r"([^:：\n]{1,40}+)[:：]\s*+(.*)", re.DOTALL)
_BADGE = re.compile(r"/badge/(?:status|adr)[-/]([^-/?]++)", re.IGNORECASE)
_MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_LINE_LEVEL = 7
"""A label that is no heading ranks below them all."""

LINK = re.compile("\x02([^\x03]*+)\x03([^\x04]*+)\x04")
"""In a block's text, a link to another record: its path, then its words."""


@dataclass(frozen=True)
class Block:
    """A paragraph or the like, without its markup."""

    text: str
    kind: Literal["paragraph", "item", "heading"] = "paragraph"


@dataclass
class Section:
    """What stands under one label. One that is not known has no name."""

    name: str
    level: int
    blocks: list[Block] = field(default_factory=list)

    @property
    def lines(self) -> list[str]:
        return [line for block in self.blocks for line in block.text.splitlines()]


@dataclass(frozen=True)
class Layout:
    """A record's parts. `opening` is the text that comes before its context or its decision."""

    front: dict[str, str]
    body: str
    heading: str
    opening: list[str]
    sections: list[Section]

    def part(self, *names: str) -> Section:
        """Return the first of these parts that the record has. Of several with one name, the outermost."""
        found = (one for one in self.sections if one.name in names and one.blocks)
        return min(found, key=lambda one: (names.index(one.name), one.level), default=Section("", 0))


def read_layout(text: str) -> Layout:
    """Read Markdown, with any front matter."""
    front, body = _front_matter(text)
    # People leave out the space after a heading's marks.
    tokens = _MARKDOWN.parse(re.sub(r"(?m)^(#{2,6})(?=[^\s#])", r"\1 ", _normal(body)))
    reader = _Reader(tokens, is_titled="title" in front)
    named = ((_label(key), value) for key, value in front.items())
    given = [Section(name, -1, [Block(value)]) for name, value in named if name in _FIELDS]
    return Layout(front, body.strip(), reader.heading, reader.opening, given + reader.sections)


def shown(text: str) -> str:
    """Return a block's text as a reader sees it, on one line."""
    return " ".join(LINK.sub(r"\2", text).split())


class _Reader:
    """Sorts Markdown's tokens into sections."""

    def __init__(self, tokens: Sequence[Token], *, is_titled: bool) -> None:
        self.heading, self.opening = "", list[str]()
        self._current = Section("", 0)
        self.sections = [self._current]
        self._in_body, self._is_titled = False, is_titled
        headings = [index for index, token in enumerate(tokens) if token.type == "heading_open"]
        self._has_one_h1 = sum(tokens[index].tag == "h1" for index in headings) == 1
        rows, depth = list[list[str]](), 0
        for index, token in enumerate(tokens):
            depth += token.nesting * (token.tag == "li")
            before = tokens[index - 1]
            if token.type == "tr_open":
                rows.append([])
            elif token.type == "table_close":
                self._take_table(rows)
                rows = []
            elif token.type == "hr" and headings and index > headings[-1] and self._current.blocks:
                self._begin("", 0)
                self._in_body = False  # A footer may have the fields.
            elif token.type == "fence" and self._in_body:
                self._current.blocks.append(Block(token.content, "item"))
            elif token.type == "html_block":
                self._take_text(_without_tags(token.content), is_item=False)
            elif token.type == "inline" and before.tag in ("th", "td"):
                rows[-1].append(_plain(token))
            elif token.type == "inline" and before.type == "heading_open":
                self._take_heading(_plain(token), int(before.tag[1]))
            elif token.type == "inline":
                self._take_text(_plain(token), is_item=depth > 0)

    def _begin(self, name: str, level: int, text: str = "") -> None:
        self._current = Section(name, level, [Block(text)] if text else [])
        self.sections.append(self._current)
        self._in_body |= name in _BODY

    def _take_heading(self, text: str, level: int) -> None:
        given = _LABELLED.fullmatch(text)
        name, value = (_label(given[1]), given[2]) if given else ("", "")
        parts = re.split(r"[/(（&]| and | und | et | y ", text)
        name, value = (name, value) if name else (next(filter(None, map(_label, parts)), ""), "")
        if level == 1:
            is_title = not _label(text) or (self._has_one_h1 and _label(text) not in ("title", "decision"))
        else:
            is_title = not (name or self._current.name or self._is_titled)
        if is_title and not (self.heading or self._in_body):
            self.heading = shown(text)
            self._begin("", 0)
        elif not name and self._current.name in _BODY and level > self._current.level:
            self._current.blocks.append(Block(text, "heading"))
        else:
            self._begin(name, level, value)

    def _take_text(self, text: str, *, is_item: bool) -> None:
        has_fields = not self._in_body or self._current.name in _FIELDS
        lines = re.split(r"\n|\s[|·•]\s(?=[\w ]{1,20}:)" if has_fields else r"\n", text)
        is_continued = False
        for number, line in enumerate(filter(None, map(str.strip, lines))):
            given = _LABELLED.fullmatch(line)
            name, value = (_label(given[1]), given[2]) if given else (_label(line), "")
            is_label = (given or not (number or is_item)) and (has_fields or not is_item)
            if name == "outcome" and self._current.name in ("decision", "outcome"):
                is_label = is_continued = False
            if (
                given
                and name in _FIELDS
                and value
                and (has_fields or self._is_stray_field(given[1], is_item))
            ):
                level = self._current.level if has_fields else _LINE_LEVEL + 1
                self.sections.append(Section(name, level, [Block(value)]))
                is_continued = False
            elif is_label and name and not (value and (name in _FIELDS or (name == "context" and is_item))):
                # "Chosen option: …" is the decision's own sentence.
                self._begin(name, _LINE_LEVEL, line if name == "outcome" and value else value)
                is_continued = bool(value)
            else:
                blocks = self._current.blocks
                whole = f"{blocks.pop().text}\n{line}" if is_continued else line
                blocks.append(Block(whole, "item" if is_item else "paragraph"))
                self.opening += [line] * (not (self._in_body or self._current.name))
                is_continued = True

    def _is_stray_field(self, label: str, is_item: bool) -> bool:
        """Tell whether a field in the body is the record's own, and not that of one of its options."""
        here = self._current
        is_outermost = here.name not in ("", "aside") and all(one.kind != "heading" for one in here.blocks)
        is_placed = is_outermost and (here.level == _LINE_LEVEL or not is_item)
        return is_placed and label.strip().lower() in ("status", "date")

    def _take_table(self, rows: Sequence[Sequence[str]]) -> None:
        """A table of fields may have their names down its side, or along its top."""
        names = [*map(_label, rows[0])]
        is_across = len(rows) > 1 and sum(name in _FIELDS for name in names) > 1 and not _label(rows[1][0])
        if not is_across or (self._in_body and self._current.name not in ("status", "changelog")):
            for first, *rest in rows[self._current.name in _BODY :]:
                self._take_text(f"{first.rstrip(':')}: {' '.join(rest)}".strip(": "), is_item=True)
        elif len(rows) == 2 and self._current.name != "changelog":
            for label, value in zip(rows[0], rows[1], strict=True):
                self._take_text(f"{label.rstrip(':')}: {value}" * bool(value), is_item=True)
        else:
            history = [dict(zip(names, row, strict=True)) for row in rows[1:]]
            entries = [Block(f"{row.get('status', '')} {row.get('date', '')}".strip()) for row in history]
            for name in ("changelog", "status") if "status" in names else ("changelog",):
                self.sections.append(Section(name, _LINE_LEVEL, entries))


def _normal(text: str) -> str:
    """A word processor leaves spaces that do not break, and some systems store accents apart."""
    return unicodedata.normalize("NFC", text).replace("\u00a0", " ")


def _label(text: str) -> str:
    """Return the name of a label, whatever numbers or emoji go with it."""
    key = re.sub(r"[\s_-]+", " ", re.sub(r"\A[\W\d]+|\(s\)|\W+\Z", "", text)) if len(text) < 50 else ""
    return next((name for name, words in _LABELS.items() if words.fullmatch(key)), "")


def _front_matter(text: str) -> tuple[dict[str, str], str]:
    if not (found := _FRONT.match(text)):
        return {}, text
    written = _normal(found[2])
    try:
        given = YAML(typ="base", pure=True).load(written) if found[1] == "---" else tomllib.loads(written)
    except (YAMLError, tomllib.TOMLDecodeError, RecursionError):
        # A title with a colon in it is no YAML, and is common.
        pairs = (row.split(": ", 1) for row in written.splitlines() if ": " in row)
        given = {key: value.strip(" \"'") for key, value in pairs}
    fields = {}
    for key, value in given.items() if isinstance(given, dict) else ():
        items = value if isinstance(value, list) else [value]
        if joined := ", ".join(str(item) for item in items if not isinstance(item, list | dict)).strip():
            fields[str(key).lower()] = joined
    return fields, text[found.end() :]


def _plain(inline: Token) -> str:
    """Return text without its markup, and without what is struck out."""
    pieces, target, is_struck = [], "", False
    for child in inline.children or ():
        if child.tag == "s":
            is_struck = child.nesting > 0
        elif is_struck:
            continue
        elif child.type == "link_open":
            path = unquote(str(child.attrs["href"])).partition("#")[0]
            target = posixpath.normpath(path) if path.lower().endswith((".md", ".mdx", ".markdown")) else ""
            pieces.append(target and f"\x02{target}\x03")
        elif child.type == "link_close":
            pieces.append(target and "\x04")
            target = ""
        elif child.type == "image" and (badge := _BADGE.search(unquote(str(child.attrs["src"])))):
            pieces.append(f"\nStatus: {badge[1].replace('_', ' ')}\n")
        elif child.type.endswith("break"):
            pieces.append(" " if target else "\n")
        elif child.type == "html_inline":
            pieces.append("\n" * child.content.lower().startswith("<br"))
        else:
            pieces.append(child.content)
    return "".join(pieces).replace("\u200b", "").strip()


def _without_tags(markup: str) -> str:
    """Return HTML's text, with a table's row as `label: value`."""
    markup = re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", markup)
    markup = re.sub(r"(?i):?</t[dh]>\s*+<t[dh]\b[^<>]*+>\s*+", ": ", markup)
    return html.unescape(re.sub(r"<[^<>]*+>", "", re.sub(r"(?i)</(?:tr|p|li)>|<br\b[^<>]*+>", "\n", markup)))
