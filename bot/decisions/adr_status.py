"""Reads a decision record's status, and its links to the records that it replaces or is replaced by."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from bot.decisions.adr_dates import DATE
from bot.decisions.adr_layout import LINK, shown

Stage = Literal["unknown", "proposed", "accepted", "rejected", "withdrawn", "superseded"]

_WORDS: dict[Stage, str] = {
    "proposed": "propos(?:ed|al|ée?|t[oa])|draft|on hold|pending|(?:in |under )?(?:review|discussion)|open"
    "|rfc|wip|deferred|postponed|in.progress|entwurf|vorgeschlagen|brouillon|propuest[oa]|borrador|voorgesteld"
    "|предложено|提案[中済み]*|提议|草案|제안됨?",
    "accepted": "accepted|approved|adopted|decided|agreed|implemented|amended|active|final|completed?|done"
    "|akzeptiert|angenommen|beschlossen|entschieden|(?:accept|adopt|approuv|valid)ée?|(?:acept|aprob|aprov)ad[oa]"
    "|aceit[oa]|accettat[oa]|geaccepteerd|принято?|(?:承認|採用|採択)(?:済み?)?|已?(?:接受|采纳|批准)|(?:승인|채택)됨?",
    "rejected": "rejected|declined|abandoned|not (?:accepted|approved|adopted)|abgelehnt|verworfen"
    "|(?:rejet|refus)ée?|(?:rechaz|rejeit)ad[oa]|rifiutat[oa]|afgewezen|отклонено?|却下|否認|不採用|已?拒绝|거부됨?",
    "withdrawn": "withdrawn|cancell?ed|zurückgezogen",
    "superseded": "super[sc]ee?ded|deprecated|obsoleted?|replaced|retired|reverted|ersetzt|veraltet|abgelöst"
    "|(?:remplac|dépréci)ée?|obsol[eè]t[eoa]|(?:reemplaz|deprec)ad[oa]|su[b]?stitu[ií]d[oa]|vervangen|заменено?"
    "|устарело?|廃止|非推奨|已?(?:废弃|弃用|取代)|폐기됨?",
}
_ORDER: dict[Stage, int] = dict.fromkeys(_WORDS, 2) | {"unknown": 0, "proposed": 1, "superseded": 3}
"""A record moves only forwards, so a history may be written in either order."""

_SUBJECT = r"(?:this|the) (?:adr|decision|record|rfc|proposal|document)"
_BEFORE = rf"[\W_]*+(?:{_SUBJECT} (?:is|was|has been) )?(?:(?:now|later|then|fully) )?"
_STAGE = "|".join(f"(?P<{stage}>{words})" for stage, words in _WORDS.items())
_OPENING = re.compile(rf"{_BEFORE}(?P<part>part(?:ial)?ly )?(?:{_STAGE})\b(?P<rest>.*)", re.I)
_BY_SOMEONE = re.compile(r" (?:by|von|par|por)(?:\W++\w++){1,3}\W*+", re.I)
_IN_PART = re.compile(r"\b(?:in part|part(?:ial)?ly|partial)\b", re.I)
_CLAUSES = re.compile(r"\s*+(?:→|-+>|=>)\s*+|[,;.]\s++|\s\(|\s[-–—]\s")
_DATED = re.compile(rf"(?:\b(?:on|in|as of|since|am|le|el|em) )?\(?(?:{DATE.pattern})\)?", re.I)
_UNTICKED = re.compile(r"\[ \][^\[\n]*+|\[[xX]\]|☐[^☑☒\n]*+")
_SHORTCODE = re.compile(r"(?<!\w):[a-z_]++:")
_OTHER_LINK = re.compile(
    r"\W*+(?:super[sc]edes|replaces|amends|amended by|extends|clarifies|relate[sd] to)\b", re.I
)

_REPLACED = (
    r"(?:super[sc]ee?ded|replaced|obsoleted|deprecated)[ -]by|(?:ersetzt|abgelöst) (?:durch|von)"
    r"|remplacée? par|(?:reemplazad|sub?stitu[ií]d)[oa] por"
)
_REPLACES = r"super[sc]ee?des|replaces|obsoletes|ersetzt|remplace|(?:reemplaza|sustituye) a|substitui"
_LINK = re.compile(rf"{_BEFORE}(?:(?P<by>{_REPLACED})|(?:{_SUBJECT} |this )?(?:{_REPLACES}))\b", re.I)
_TARGET = re.compile(
    rf"(?:[^\w\x02]|and\b|und\b|et\b)*+(?:{LINK.pattern}|([^\s,()<>\[\]]++)(?<=\.md)"
    r"|(?:(?:adr|rfc|decision)\W{0,2}+|(?=0)|(?=\d++(?!\s++(?!and\b)\w)))(\d{1,5})(?!\d)[\w-]*+)"
    r"(?:\s*+\([^()]*+\))?",
    re.I,
)
"""A bare number that a word follows is prose, as in "Replaces 2 cron jobs"."""


@dataclass(frozen=True)
class Entry:
    """A status as it is written."""

    stage: Stage
    text: str
    """Its whole line."""

    @property
    def own_text(self) -> str:
        """The line from this status on, since it may tell of an earlier one first."""
        found = re.search(_WORDS.get(self.stage, ""), self.text, re.IGNORECASE)
        return self.text[found.start() if found else 0 :]


def entries(lines: Sequence[str]) -> list[Entry]:
    """Return the statuses that a record has had. The first line is one; a later one may be a remark."""
    found: list[Entry] = []
    for line in _statements(lines):
        if _OTHER_LINK.match(line) or not re.search(r"\w", _DATED.sub("", line)):
            continue
        if not found and is_a_menu(line):
            return [Entry("unknown", shown(line))]
        for clause in _CLAUSES.split(_DATED.sub("", shown(line)).strip(" :-–—")):
            if stage := _stage(clause, is_first=not found):
                found.append(Entry(stage, shown(line)))
            elif shown(line) != found[-1].text:
                # The rest of a remark is part of it.
                break
    return found


def marks(lines: Iterable[str]) -> list[Entry]:
    """Return the lines that are nothing but a status, such as a banner."""
    clauses = (_CLAUSES.split(_DATED.sub("", shown(line)))[0] for line in _statements(lines))
    return [Entry(stage, clause) for clause in clauses if (stage := _stage(clause, is_first=False))]


def current(history: Sequence[Entry]) -> Entry | None:
    return max(reversed(history), key=lambda entry: _ORDER[entry.stage], default=None)


def is_a_menu(line: str) -> bool:
    """Tell whether a line still lists a template's statuses to choose from."""
    return sum(bool(_OPENING.match(one)) for one in re.split(r"[|/]", line)) > 1


def links(lines: Iterable[str], *, later: bool) -> tuple[str, ...]:
    """Return the paths or numbers of the records that replace this one, or else of those that it replaces."""
    found: list[str] = []
    for line in _statements(lines):
        line = " ".join(_DATED.sub("", line).split())
        for start in (0, *(gap.end() for gap in _CLAUSES.finditer(line))):
            if (link := _LINK.match(line, start)) and bool(link["by"]) == later:
                found += _targets(line, link.end())
    return tuple(dict.fromkeys(found))


def speaks_of_itself(line: str) -> bool:
    return bool(re.match(rf"\W*+{_SUBJECT} ", line, re.IGNORECASE))


def _statements(lines: Iterable[str]) -> Iterator[str]:
    """Join the lines of a sentence that was wrapped, and drop boxes that are not ticked."""
    joined: list[str] = []
    for line in (_SHORTCODE.sub("", _UNTICKED.sub("", line[:1000])).strip() for line in lines):
        before = joined[-1] if joined else ""
        is_wrapped = (line[:1].islower() and before.count(" ") > 3) or before.lower().endswith(" by")
        joined.append(f"{joined.pop()} {line}"[:1000] if is_wrapped else line)
    return filter(None, joined)


def _stage(clause: str, *, is_first: bool) -> Stage | None:
    if not (found := _OPENING.match(clause)):
        return "unknown" if is_first else None
    stage = next(stage for stage in _WORDS if found[stage])
    if stage == "superseded" and (found["part"] or _IN_PART.search(found["rest"])):
        return "accepted" if is_first else None
    if is_first or not re.search(r"\w", found["rest"]):
        return stage
    # Any other words make it a remark, such as "Deprecated calls go in May".
    if stage == "superseded":
        return stage if re.match(r"(?i)super\w++ by ", found[stage] + found["rest"]) else None
    return stage if _BY_SOMEONE.fullmatch(found["rest"]) else None


def _targets(line: str, start: int) -> list[str]:
    """Return the records that are named from `start` on, unless only a part of them is meant."""
    found, end = list[str](), start
    while target := _TARGET.match(line, end):
        if found and re.match(r"[.;]\s", target[0]):
            break
        found.append(target[1] or target[3] or target[4])
        end = target.end()
    return [] if _IN_PART.search(shown(line[start : end + 12])) else found
