"""Reads a decision record in Markdown: Nygard's form, MADR, and what teams have made of the two."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from urllib.parse import unquote

from dateutil import parser as dates
from markdown_it import MarkdownIt
from markdown_it.token import Token
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from bot.discussion.run_json import Standing
from bot.errors import Refusal
from bot.text.sentences import clip, one_line, sentences

_FRONT = re.compile(r"\A\s*+---[ \t]*+\n(.*?)^(?:---|\.\.\.)[ \t]*+$\n?", re.DOTALL | re.MULTILINE)
_NUMBER = re.compile(
    r"\A\W*+(?:(?:adr|decision)\W{0,2}+\d++|0\d++|\d{1,4}+(?=[.:)]\s|\s[-–—]\s))[\s.:)\]—–-]*+", re.I
)
_FIELDS = {
    "status": "status|state|estado|statut",
    "date": "date|decision date|date decided|decided|created|last updated|datum|fecha",
    "by": "deciders?|decision.makers?|decided by|authors?|entscheider",
    "supersedes": "supersedes|supercedes|replaces",
    "superseded_by": "(?:superseded|superceded|replaced).by",
}
_FIELD = re.compile(rf"\W*+({'|'.join(_FIELDS.values())})\s*+[:：]\s*+(.*)", re.IGNORECASE)
_DECISION = re.compile(
    r"(?:the |our |final )?(?:decisions|decision outcome|outcome|resolution|entscheidung|d[eé]cisi[oó]n)"
)
_REASON = re.compile(r"why|rationale|justification|reasons?|reasoning|begründung")
_CONTEXT = re.compile(r"(?:context|background|problem|kontext|issue).*")
_CHOSEN = re.compile(
    r"\W*+chosen (?:option|alternative)s?\W++(.+?)[\"”“']?(?:[,.]?\s++because\b\s*+(.*)|\.?)", re.I | re.S
)
_LINK = re.compile(
    r"\b(?:(?P<by>(?:super[sc]ee?ded|replaced|obsoleted).by)|super[sc]ee?des|replaces)\b\W*+(?P<to>.*)", re.I
)
_TARGET = re.compile(
    r"([^\s/()<>]++)(?<=\.md)|(?:^|(?<=[\s,#-])|(?<=adr))(\d{1,5})(?!\d|-\d\d-)", re.IGNORECASE
)
_RECORD = re.compile(r"\.md\b|\b(?:adr|decision)\W{0,2}+(\d{1,5})|\b(0\d{2,4})\b", re.IGNORECASE)
"""Tells a link to a record from prose, such as "Replaces the 2 cron jobs"."""
_REJECTED = "rejected|declined|abandoned|not accepted"
_NOT_THE_STATUS = re.compile(r"~~[^~]*+~~|\[ \][^\[\n]*+|\W*+\bpart(?:ial)?ly\b[^\n]*+", re.IGNORECASE)
_STANDINGS: dict[Standing, str] = {
    "superseded": r"super[sc]ee?ded|deprecated|obsolete|replaced|retired|withdrawn|ersetzt|veraltet",
    "recommended": r"propos|draft|on hold|pending|review|discussion|open|rfc|wip|deferred|entwurf",
    "decided": r"accepted|approved|adopted|decided|implemented|akzeptiert|angenommen|" + _REJECTED,
}


@dataclass(frozen=True)
class Adr:
    """What a file says. `supersedes` and `superseded_by` hold file names or numbers."""

    title: str
    decision: str
    why: str
    context: str
    status: str
    standing: Standing
    at: float | None
    by: str
    supersedes: tuple[str, ...]
    superseded_by: tuple[str, ...]
    body: str
    id: str
    """Given by Moot's own export."""


def read_adr(text: str) -> Adr:
    """Read one file, or refuse it with the reason."""
    front, body = _front_matter(text)
    headings, sections = _sections(MarkdownIt("commonmark").enable("table").parse(body))
    fields = {**_fields(sections), **front}
    title = fields.get("title", "") if "id" in fields else next(iter(headings), "") or fields.get("title", "")
    title = title if "id" in fields else _NUMBER.sub("", title) or title
    stated = _section(sections, _DECISION)
    if not title:
        raise Refusal("It has no title. Start it with a heading, such as `# Use Postgres`.")
    if re.fullmatch(r"[{\[<].*[}\]>]", title) or (re.search(r"\w \| \w.* \| ", fields.get("status", ""))):
        raise Refusal("It is a template.")
    if not (stated or "decision" in front or "status" in fields):
        raise Refusal("It has neither a status nor a section called Decision.")
    decision, why = _outcome(stated) if stated else (title, "")
    written = re.sub(r"\[[xX]\]", "", _NOT_THE_STATUS.sub("", fields.get("status", "")))
    status = _status(written)
    links = [
        *written.splitlines(),
        *(row for rows in sections.values() for row in rows if _LINK.match(row) and _RECORD.search(row)),
        *(row for name in ("", "links") for row in sections.get(name, ()) if _LINK.match(row)),
    ]
    links += [
        f"{name.replace('_', ' ')} {fields[name]}"
        for name in ("supersedes", "superseded_by")
        if name in fields
    ]
    if re.match(_REJECTED, status, re.IGNORECASE):
        decision = f"Rejected: {decision}"
    later = _targets(links, later=True)
    is_written_by_moot = "id" in front and "imported" not in front
    return Adr(
        title=title,
        decision=front.get("decision") or decision,
        why=" ".join(_section(sections, _REASON)) or ("" if is_written_by_moot else why),
        context=" ".join(_section(sections, _CONTEXT)),
        status=status,
        standing="superseded" if later else _standing(status),
        at=_moment(fields.get("date", "")),
        by=one_line(fields.get("by", "")),
        supersedes=_targets(links, later=False),
        superseded_by=later,
        body=body.strip(),
        id=front.get("id", ""),
    )


def _front_matter(text: str) -> tuple[dict[str, str], str]:
    if not (found := _FRONT.match(text)):
        return {}, text
    try:
        given = YAML(typ="base", pure=True).load(found[1])
    except (YAMLError, RecursionError):
        # A title with a colon in it is no YAML, and is common.
        given = dict(row.split(": ", 1) for row in found[1].splitlines() if ": " in row)
    fields = {}
    for key, value in given.items() if isinstance(given, dict) else ():
        items = [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]
        if joined := ", ".join(items).strip():
            fields[_field_name(str(key)) or str(key).lower()] = joined
    # Site generators have an `id` too.
    is_ours = re.fullmatch("[0-9a-f]{12}", fields.get("id", "")) and "title" in fields
    return {k: v for k, v in fields.items() if is_ours or k not in ("id", "decision")}, text[found.end() :]


def _sections(tokens: Sequence[Token]) -> tuple[list[str], dict[str, list[str]]]:
    """Return the headings that could be the title, and each section's paragraphs, items and table rows."""
    headings, sections, name, cells = list[str](), {"": list[str]()}, "", list[list[str]]()
    for before, token in zip([None, *tokens], tokens, strict=False):
        if token.type == "tr_open":
            cells.append([])
        elif token.type == "table_close":
            sections[name] += _table_fields(cells)
            cells = []
        elif token.type == "inline" and before:
            text = _plain(token)
            key = re.sub(r"\A[\W\d]+|\W+\Z", "", text).lower()
            is_known = _field_name(key) or any(one.fullmatch(key) for one in (_DECISION, _CONTEXT, _REASON))
            is_label = is_known and token.content.startswith("**") and before.type == "paragraph_open"
            if before.type in ("th_open", "td_open"):
                cells[-1].append(text)
            elif before.type == "heading_open" and _FIELD.fullmatch(text):
                sections[""].append(text)
            elif (
                before.type == "heading_open"
                and not (headings or name)
                and (before.tag == "h1" or not is_known)
            ):
                headings.append(text)
            elif before.type == "heading_open" and (stated := re.fullmatch(r"(?i)decision: (.+)", text)):
                sections.setdefault(name := "decision", []).append(stated[1])
            elif (
                before.type == "heading_open"
                and _DECISION.fullmatch(name)
                and not (sections[name] or is_known)
            ):
                continue  # The decision stands under a heading of its own.
            elif before.type == "heading_open" or (is_label and ":" not in text.rstrip(":")):
                sections.setdefault(name := key or "?", [])
            else:
                sections[name].append(text)
    return headings, sections


def _table_fields(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """A table of fields may have their names down its side, or along its top."""
    is_across = len(rows) == 2 and sum(map(bool, map(_field_name, rows[0]))) > 1
    pairs = zip(rows[0], rows[1], strict=False) if is_across else (row[:2] for row in rows if len(row) > 1)
    return (f"{name.rstrip(':')}: {value}" for name, value in pairs)


def _plain(inline: Token) -> str:
    """Return text without its markup. A link to another record keeps its file's name."""
    pieces, target = [], ""
    for child in inline.children or ():
        if child.type == "link_open":
            target = unquote(str(child.attrs["href"])).partition("#")[0].rpartition("/")[2]
        elif child.type == "link_close" and target.endswith(".md"):
            pieces.append(f" ({target})")
        elif child.type in ("text", "code_inline", "image", "softbreak", "hardbreak"):
            pieces.append("\n" if child.type.endswith("break") else child.content)
    return "".join(pieces).replace("\u200b", "").strip()


def _field_name(label: str) -> str | None:
    label = label.strip(" :").replace("_", " ")
    return next((name for name, spellings in _FIELDS.items() if re.fullmatch(spellings, label, re.I)), None)


def _fields(sections: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """Find the fields that are lines under the title or under Status, and those that are sections."""
    found: dict[str, str] = {}
    for heading, paragraphs in sections.items():
        own = _field_name(heading)
        rows = (
            [row for text in paragraphs for row in text.splitlines()]
            if own or heading in ("", "metadata")
            else []
        )
        for row in rows:
            given = _FIELD.fullmatch(row)
            name, value = (_field_name(given[1]), given[2]) if given else (own, row)
            if name and value:
                found[name] = (
                    f"{found[name]}\n{value}" if name in found and not given else found.get(name, value)
                )
    status = found.get("status", "")
    return {"date": day[0], **found} if (day := re.search(r"\d{4}-\d\d-\d\d", status)) else found


def _section(sections: Mapping[str, Sequence[str]], names: re.Pattern[str]) -> list[str]:
    found = next((texts for name, texts in sections.items() if names.fullmatch(name) and texts), ())
    return [*map(one_line, found)]


def _outcome(paragraphs: Sequence[str]) -> tuple[str, str]:
    """Return the decision and its reason: MADR's chosen option, or else the section's first sentence."""
    first, *rest = paragraphs
    if chosen := _CHOSEN.fullmatch(first[:5000]):
        return chosen[1], " ".join([chosen[2] or "", *rest]).strip()
    if first.endswith(":") and rest:
        first = clip(f"{first} {'; '.join(item.rstrip('.') for item in rest[:3])}.", 200)
    return next(iter(sentences(first)), first).strip(), " ".join(paragraphs)


def _status(given: str) -> str:
    """Of a history, such as "Proposed" and then "Accepted", the last line that names a status counts."""
    rows = [
        row for row in given.splitlines() if re.search("|".join(_STANDINGS.values()), _own_words(row), re.I)
    ]
    opening = rf"[\W\d]*+(?:{'|'.join(_STANDINGS.values())})"
    rows = [row for row in rows if re.match(opening, row, re.IGNORECASE)] or rows
    return clip(re.sub(r"\A\W+", "", rows[-1] if rows else given.partition("\n")[0]), 200)


def _own_words(row: str) -> str:
    """The title of a record that is linked to says nothing of this one's status."""
    return re.split(r"\b(?:by|super[sc]edes|amends|replaces|clarifies|extends)\b", row, flags=re.IGNORECASE)[
        0
    ]


def _standing(status: str) -> Standing:
    own = _own_words(status)
    found = {at.start(): name for name, words in _STANDINGS.items() if (at := re.search(words, own, re.I))}
    return "superseded" if "superseded" in found.values() else found[min(found)] if found else "decided"


def _targets(rows: Sequence[str], *, later: bool) -> tuple[str, ...]:
    found: list[str] = []
    for link in (link for row in rows if (link := _LINK.search(row)) and bool(link["by"]) == later):
        targets = _TARGET.findall(link["to"].replace("(", " ").replace(")", " "))
        named = [adr or padded for adr, padded in _RECORD.findall(link["to"]) if adr or padded]
        found += [name for name, _ in targets if name] or named or [number for _, number in targets][:1]
    return tuple(dict.fromkeys(found))


def _moment(given: str) -> float | None:
    """A date such as 03/04/2021 is read as Europe writes it only if it has dots."""
    row = given.partition("\n")[0][:80]
    iso = re.search(r"\d{4}-\d\d-\d\d(?:T[\d:.]++(?:Z|[+-][\d:]++)?+)?+", row)
    with suppress(ValueError, OverflowError):
        if re.search(r"\d{4}", row):
            noon, is_dotted = datetime(2000, 1, 1, 12, tzinfo=UTC), bool(re.match(r"\d\d?\.", row))
            return dates.parse(
                iso[0] if iso else row, default=noon, fuzzy=True, dayfirst=is_dotted
            ).timestamp()
    return None
