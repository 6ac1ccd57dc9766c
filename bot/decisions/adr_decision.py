"""Picks the words that state the decision out of a record's section on it."""

import re
from collections.abc import Sequence

from bot.decisions.adr_layout import Block, shown
from bot.discussion.verdicts.results import MAX_DECISION
from bot.text.sentences import all_sentences

_OPENING_BLOCKS = 12
_BECAUSE = r"[,.]?\s++(?:because|weil|porque|parce que)\b:?\s*+"
_CHOSEN = re.compile(
    r"\W*+(?:(?:chosen|selected) (?:option|alternative|solution)s?(?: is)?|gewählte option|opción elegida"
    r"|option (?:choisie|retenue))(?:\s*+:|(?=\s[\"“']))\s*+(?=\S)",
    re.IGNORECASE,
)
_QUOTED = re.compile(rf"""(?:"([^"]++)"|[“„«]([^“”»]++)[”“»]|'(.+?)')(?:{_BECAUSE}|[.,]?\Z|\.\s)""", re.I)
_DECIDES = re.compile(
    r"\b(?:we(?: have|['’]ve)?(?: therefore| finally)? (?:will|shall|decided?|cho[os]?se|chosen|agreed?)"
    r"|we['’]ll|(?:was|team|has been) decided|decision (?:is|was))\b",
    re.IGNORECASE,
)
"""Nygard's form has the decision say "We will …"."""
_WEIGHS = re.compile(
    r"\Athis section\b|\b(?:consider|evaluat|discuss|compar|weigh|explor)(?:ed|ion|ation)", re.I
)
_ONLY_WEIGHS = re.compile(
    r"\Athis section\b|(?:\b(?:options|alternatives|approaches|considered)\.|:)\Z", re.I
)
_POINTS_ON = re.compile(r"[:：]\Z|\b(?:the following(?: \w++)?|as follows)\.\Z", re.IGNORECASE)
_ONLY_POINTS_ON = re.compile(
    r"\b(?:decided|agreed|decisions? (?:is|are)|chosen options?)"
    r"(?: on| upon)?(?: the following| as follows| that)?[:.]\Z",
    re.I,
)
_PLACEHOLDER = re.compile(r"\W*+(?:tb[dc]|todo|n/a|to be decided)?\W*+|[{<].*[}>]", re.IGNORECASE)


def decision_in(blocks: Sequence[Block]) -> tuple[str, str]:
    """Return the decision and its reason, or two empty texts."""
    blocks = [Block(text, one.kind) for one in blocks if not _PLACEHOLDER.fullmatch(text := shown(one.text))]
    for index, block in enumerate(blocks):
        if chosen := _CHOSEN.match(block.text):
            option, reason = _chosen_option(block.text[chosen.end() :][:5000])
            why = " ".join([reason, *(one.text for one in blocks[index + 1 :])]).strip()
            return ("", "") if _PLACEHOLDER.fullmatch(option) else (option, why)
    return _statement(blocks[:_OPENING_BLOCKS]), " ".join(one.text for one in blocks)


def _chosen_option(text: str) -> tuple[str, str]:
    """Split MADR's `"OPTION", because REASON`."""
    if quoted := _QUOTED.match(text):
        return quoted[1] or quoted[2] or quoted[3], text[quoted.end() :]
    option, *reason = re.split(_BECAUSE, text, maxsplit=1, flags=re.IGNORECASE)
    first, *rest = all_sentences(option) or [option]
    return first.strip().removesuffix("."), " ".join([*rest, *reason])


def _statement(blocks: Sequence[Block]) -> str:
    """Return the first sentence that is no lead-in, with the list that it introduces."""
    said = [
        (index, sentence.strip())
        for index, block in enumerate(blocks)
        if block.kind != "heading"
        for sentence in all_sentences(block.text[:5000])
    ]
    if not said:
        return _listed([block.text for block in blocks])
    if blocks[said[0][0]].kind == "item":
        return _following(blocks[said[0][0] :])
    prose = [one for one in said if blocks[one[0]].kind == "paragraph"]
    index, sentence = _past_lead_in(prose)
    if _POINTS_ON.search(sentence) and (rest := _following(blocks[index + 1 :])):
        if _ONLY_POINTS_ON.search(sentence):
            return rest
        return f"{sentence if len(sentence) < MAX_DECISION / 2 else _last_clause(sentence)} {rest}"
    is_under_heading = (
        index and blocks[index - 1].kind == "heading" and not re.search(r"(?i)\bwe\b", sentence)
    )
    return f"{blocks[index - 1].text}: {sentence}" if is_under_heading else sentence


def _past_lead_in(prose: Sequence[tuple[int, str]]) -> tuple[int, str]:
    """Pick among sentences, each given with its block. Where either of two may be it, both are kept."""
    first = prose[0][1]
    deciding = next((n for n, (_, text) in enumerate(prose) if _DECIDES.search(text)), None)
    weighs = _WEIGHS.search(first)
    if deciding is None and weighs and prose[1:]:
        deciding = 1
    if not deciding or (_POINTS_ON.search(first) and not weighs):
        return prose[0]
    if weighs and _ONLY_WEIGHS.search(first):
        return prose[deciding]
    both = " ".join(text for _, text in prose[: deciding + 1])
    return (prose[deciding][0], both) if len(both) <= MAX_DECISION else prose[deciding if weighs else 0]


def _following(blocks: Sequence[Block]) -> str:
    """Return the list that these blocks start with, or else their first sentence."""
    if not blocks or blocks[0].kind == "paragraph":
        return "".join(all_sentences(blocks[0].text[:5000])[:1]).strip() if blocks else ""
    if blocks[0].kind == "heading":
        return _listed([block.text for block in blocks if block.kind == "heading"])
    end = next((n for n, block in enumerate(blocks) if block.kind != "item"), len(blocks))
    return _listed([all_sentences(block.text[:5000])[0] for block in blocks[:end]])


def _listed(items: Sequence[str]) -> str:
    text = "; ".join(item.strip().rstrip(".;,") for item in items).replace(":;", ":")
    return text and f"{text}."


def _last_clause(sentence: str) -> str:
    """A long lead-in would leave no room for what it introduces."""
    clause = sentence.rpartition(", ")[2]
    return f"… {clause}" if clause != sentence and _DECIDES.search(clause) else sentence
