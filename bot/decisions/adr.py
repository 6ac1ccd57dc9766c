"""Reads a decision record in Markdown: Nygard's form, MADR, RFCs, and what teams have made of them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePath

from bot.decisions import adr_status
from bot.decisions.adr_dates import DATE, Dated, date_in_name, day_comes_first, first_date
from bot.decisions.adr_decision import decision_in
from bot.decisions.adr_layout import Layout, read_layout, shown
from bot.decisions.adr_status import Entry, Stage
from bot.discussion.run_json import Standing
from bot.errors import Refusal
from bot.text.sentences import clip

NO_DECISION = "No decision was found in the file."

_NUMBERED_TITLE = re.compile(
    r"\A\W*+(?:(?:adr|rfc|decision)\W{0,2}+\d++|0\d++|\d{1,4}+(?=[.:)]\s|\s[-–—]\s))[\s.:：)\]—–-]*+", re.I
)
_NUMBERED_NAME = re.compile(r"(?:(?:adr|rfc)[-_ ]?)?(\d{1,5})(?!\d|-\d\d-\d\d)", re.IGNORECASE)
_STANDINGS: dict[Stage, Standing] = {
    "unknown": "recommended",
    "proposed": "recommended",
    "accepted": "decided",
    "rejected": "decided",
    "withdrawn": "superseded",
    "superseded": "superseded",
}


@dataclass(frozen=True)
class Adr:
    """What a file says. `supersedes` and `superseded_by` hold paths or numbers."""

    title: str
    decision: str
    why: str
    context: str
    status: str
    stage: Stage
    at: float | None
    by: str
    supersedes: tuple[str, ...]
    superseded_by: tuple[str, ...]
    body: str
    id: str
    """Given by Moot's own export."""
    notes: tuple[str, ...]
    """What whoever imports it should know."""

    @property
    def standing(self) -> Standing:
        return _STANDINGS[self.stage]

    @property
    def took_effect(self) -> bool:
        """Only such a record can replace another."""
        return self.stage in ("accepted", "superseded")


def name_of(file: PurePath) -> str:
    """Return a record's file name. It may be a README in a folder of its own."""
    return f"{file.parent.name}/{file.name}" if _is_index(file) else file.name


def number_of(file: PurePath) -> str:
    return str(int(found[1])) if (found := _NUMBERED_NAME.match(name_of(file))) else ""


def read_adr(text: str, file: PurePath | None = None, day_first: bool | None = None) -> Adr:
    """Read one file, or refuse it with the reason. `day_first` is how its neighbours write their dates."""
    layout, file = read_layout(text), file or PurePath()
    # Site generators have an `id` too.
    is_ours = re.fullmatch("[0-9a-f]{12}", layout.front.get("id", "")) and "title" in layout.front
    ours = layout.front if is_ours else {}
    title = ours.get("title") or _title(layout, file)
    # With no status of its own, it may have a banner, a tag in its title, or a folder such as `rejected`.
    signs = [*layout.opening, *re.findall(r"[\[(]([^\[\]()]+)[\])]", title), file.parent.name]
    stated_history = adr_status.entries(layout.part("status").lines)
    history = stated_history or adr_status.marks(signs)
    status, own_order = adr_status.current(history), day_comes_first([text])
    dated = next(
        filter(None, _dates(layout, history, file, day_first if own_order is None else own_order)), None
    )
    is_rfc = bool(layout.part("motivation").blocks and (status or layout.part("created").blocks))
    stated = layout.part("decision", "outcome", "what", "proposal", *["summary"] * is_rfc)
    decision, why = decision_in(stated.blocks)
    if not ours:
        _check_is_record(
            layout, file, title, adr_status.current(stated_history), stated.name, is_dated=bool(dated)
        )

    later = adr_status.links(_link_lines(layout, later=True, is_ours=bool(ours)), later=True)
    earlier = adr_status.links(_link_lines(layout, later=False, is_ours=bool(ours)), later=False)
    # Some forms have no status, but one that is left blank is no approval.
    is_blank = not earlier and any(one.name == "status" for one in layout.sections)
    is_made = decision and stated.name not in ("proposal", "summary") and not is_blank
    stage: Stage = status.stage if status else "accepted" if is_made else "proposed"
    decision = ours.get("decision") or _outcome(decision, is_rejected=stage == "rejected")
    notes = [
        "No decision was found in it. State one under a heading called Decision." * (NO_DECISION in decision),
        f"Its status, “{clip(status.text, 60)}”, is not one that Moot knows, so it counts as recommended."
        if status and stage == "unknown" and not later
        else "",
        dated.doubt if dated else "It has no date, so its date is shown as unknown.",
    ]
    return Adr(
        title=title,
        decision=decision,
        why=_prose(layout, "why") or ("" if ours and "imported" not in ours else why),
        context=_prose(layout, "context", "motivation"),
        status=clip(re.sub(r"\A\W+", "", status.text), 200) if status else "",
        stage=_once_replaced(stage) if later else stage,
        at=dated.at if dated else None,
        by=", ".join(shown(line) for line in layout.part("by", "author").lines if ": " not in line),
        supersedes=earlier,
        superseded_by=later,
        body=layout.body,
        id=ours.get("id", ""),
        notes=tuple(filter(None, notes)),
    )


def _once_replaced(stage: Stage) -> Stage:
    """A proposal that another record has replaced never took effect."""
    return "withdrawn" if stage in ("proposed", "rejected", "withdrawn") else "superseded"


def _outcome(decision: str, *, is_rejected: bool) -> str:
    if is_rejected:
        return f"Rejected: {decision}" if decision else f"Rejected. {NO_DECISION}"
    return decision or NO_DECISION


def _is_index(file: PurePath) -> bool:
    return file.stem.lower() in ("readme", "index", "_index")


def _check_is_record(
    layout: Layout, file: PurePath, title: str, status: Entry | None, stated: str, *, is_dated: bool
) -> None:
    """Refuse a template, an index, or another page that lies among the records."""
    is_unfilled = status and adr_status.is_a_menu(status.text) and not is_dated
    is_called_so = "template" in re.split(r"[\W_]", file.stem.lower()) and number_of(file) in ("", "0")
    if is_unfilled or is_called_so or re.fullmatch(r"\{.*\}|<.*>|\[[^\]]*\]", title):
        raise Refusal("It is a template.")
    # Any page may have a heading such as What.
    is_like_one = is_dated or number_of(file) or layout.part("why").blocks
    if not (status or stated in ("decision", "outcome") or (stated and is_like_one)):
        raise Refusal("It has neither a status nor a section called Decision.")
    if _is_index(file) and not number_of(file) and not (stated and status and status.stage != "unknown"):
        raise Refusal("It is about the records, and is not one of them.")
    if not title:
        raise Refusal("It has no title. Start it with a heading, such as `# Use Postgres`.")


def _title(layout: Layout, file: PurePath) -> str:
    given = shown(next(iter(layout.part("title").lines), ""))
    name = re.sub(r"[-_]+", " ", PurePath(name_of(file).partition("/")[0]).stem)
    return next(
        filter(None, (_NUMBERED_TITLE.sub("", one) for one in (layout.heading, given, name))), layout.heading
    )


def _prose(layout: Layout, *names: str) -> str:
    return " ".join(shown(block.text) for block in layout.part(*names).blocks)


def _dates(
    layout: Layout, history: Sequence[Entry], file: PurePath, day_first: bool | None
) -> Iterator[Dated | None]:
    """Yield what may be the decision's date, the likeliest first. The day that it was replaced is not."""
    changes = layout.part("changelog").lines
    ruled = [one for one in history if one.stage in ("accepted", "rejected")]
    settled = [text for one in ruled for text in (one.own_text, one.text)]
    settled += [line for line in layout.part("status").lines if DATE.fullmatch(line.strip("(). "))]
    settled += [
        line for line in changes if any(one.stage == "accepted" for one in adr_status.entries([line]))
    ]
    proposed = [one.text for one in history if one.stage in ("proposed", "unknown")]
    for line in (*layout.part("date").lines, *settled, *proposed, *layout.part("created").lines):
        yield first_date(line, day_first)
    yield min(
        filter(None, (first_date(line, day_first) for line in changes)), key=lambda one: one.at, default=None
    )
    yield date_in_name(name_of(file))
    for line in (*filter(DATE.fullmatch, layout.opening), *layout.part("updated").lines):
        yield first_date(line, day_first)


def _link_lines(layout: Layout, *, later: bool, is_ours: bool) -> Iterator[str]:
    """Yield the lines that may link to other records. Prose may tell of what replaced something else."""
    name = "superseded_by" if later else "supersedes"
    for section in layout.sections:
        # An export gives files new names, which only its front matter has.
        if is_ours and section.level >= 0:
            return
        if section.name == name:
            yield from (f"{name.replace('_', ' ')} {line}" for line in section.lines)
        elif section.name in ("status", "links") or (not later and section.name != "aside"):
            yield from section.lines
        else:
            yield from filter(adr_status.speaks_of_itself, section.lines)
    yield from layout.opening
