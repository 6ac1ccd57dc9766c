"""The blockers of a standup stored in format 0001, which kept none: they follow from its words, by rule."""

import re
from collections.abc import Sequence

_MOST, _MOST_READ = 3, 10_000

_PIECE = re.compile(r"(?<=[.!?])(?<!^\d\.)(?<!\n\d\.)\s+|(?<=[。！？])|\n")
_MARK = re.compile(r"[\s•*_-]*+(?:(\d{1,2})[.)]\s)?+")
_HEADING = re.compile(r"[*_]*+(?:blockers?|blocked|impediments?)[*_]*+\s?[:：][*_\s]*+", re.I)
_OTHER_HEADING = re.compile(r"[*_]*+\w[\w ]{0,20}[*_]*+:")
_ASKS_FOR_BLOCKERS = re.compile(r"block|imped|in (?:your|the) way|stuck", re.I)
_BLOCKED = re.compile(
    r"\b(?:(?:blocked|stuck|held up)(?=\s*+(?:$|[^\w\s]|(?:by|on|in|at|with|until|since|because|for|behind|"
    r"waiting|again|now)\b))|blockers? (?:is|are)|(?:a|one|two|some) blockers?|blocking me|waiting (?:on|for)"
    r"|need (?:some )?help|can(?:not|['’]t) (?:start|proceed|continue|finish|merge|deploy|ship))\b",
    re.I,
)
_NOT_BLOCKED = re.compile(
    r"(?:\b(?:no|not|nothing|none|never|without|was|were|zero)|n['’]t)(?: \w+){0,2}? "
    r"(?:block|stuck|waiting|need|held)|\bblockers? (?:is |are )?(?:none|gone|cleared|resolved|fixed)\b"
    r"|\b(?:fixed|cleared|resolved|removed)(?: \w+){0,2}? block",
    re.I,
)
_CLAUSE = re.compile(r"[,;—–]|\s-\s|\bbut\b")
_NOTHING = re.compile(
    r"\W*+(?:(?:no(?:ne|pe|thing)?|n/?a|nil|not really|all (?:good|clear|fine))"
    r"(?: (?:so far|yet|today|for now|right now|at the moment|here|from me|major))?\W*+)?",
    re.I,
)


def old_blockers(text: str, prompts: Sequence[str], quotes: Sequence[str]) -> tuple[str, ...]:
    """Return whole sentences of `text`. `quotes` are those that the judge pointed at."""
    numbers = {str(n) for n, prompt in enumerate(prompts, 1) if _ASKS_FOR_BLOCKERS.search(prompt)}
    found, under_heading = [], False
    for piece in _PIECE.split(text[:_MOST_READ]):
        mark = _MARK.match(piece)
        assert mark
        said, headed = piece[mark.end() :].strip(), False
        if heading := _HEADING.match(said):
            said, headed = said[heading.end() :], True
        elif mark[1] or _OTHER_HEADING.match(said):
            under_heading, headed = False, mark[1] in numbers
        listed = headed or under_heading
        under_heading = (headed and not said) or (under_heading and piece.lstrip().startswith(("•", "-")))
        clauses = _CLAUSE.split(said)
        undenied = [
            clause for clause in clauses if not (_NOT_BLOCKED.search(clause) or _NOTHING.fullmatch(clause))
        ]
        vouched = listed or any(quote in piece or piece in quote for quote in quotes)
        if any(map(_BLOCKED.search, undenied)) or (vouched and undenied == clauses):
            found.append(said)
    return tuple(dict.fromkeys(found))[:_MOST]
