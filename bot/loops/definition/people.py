"""Checks the personas, responders and approvers that a definition names."""

from collections.abc import Collection, Mapping, Sequence

from bot.discussion.persona import Persona
from bot.discussion.request import DEFAULT_PANEL, slack_id
from bot.discussion.spec import ANYONE
from bot.errors import Refusal
from bot.flags import MAX_PANELISTS, MIN_PANELISTS
from bot.loops.definition.loop import JUDGE
from bot.text.typos import suggestion

Personas = Mapping[str, Persona]


def persona_id(text: str, personas: Personas) -> str:
    """Return the id of the persona that `text` names, or refuse."""
    if found := _persona(text, personas):
        return found
    raise Refusal(f"There is no persona `{text[:60]}`. {suggestion(text, personas)}")


def check_panel(panelists: Sequence[str]) -> None:
    if panelists and not MIN_PANELISTS <= len(panelists) <= MAX_PANELISTS:
        raise Refusal(
            f"A panel has {MIN_PANELISTS} to {MAX_PANELISTS} panelists, not {len(panelists)}. "
            "For no panel, write `panelists: []`."
        )
    if len(set(panelists)) < len(panelists):
        raise Refusal("A persona is on the panel twice. Name each panelist once.")
    if JUDGE in panelists:
        raise Refusal("The judge can't both argue and judge. Take it off the panel.")


def responder_id(text: str, panelists: Collection[str] | None, personas: Personas) -> str:
    """Return `JUDGE` or the Slack id that `text` names, or refuse."""
    fix = "Name `judge`, a member id such as `U012AB3CD`, or a bot id such as `B012AB3CD`."
    persona = _persona(text, personas)
    if persona == JUDGE:
        if panelists is not None and not panelists:
            raise Refusal("With no panel, the judge never answers. Name panelists, or another responder.")
        return JUDGE
    if persona in (DEFAULT_PANEL.split(",") if panelists is None else panelists):
        raise Refusal(
            f"The responder `{persona}` is a panelist, and what they write is never a result. {fix}"
        )
    if persona is None and (found := slack_id(text)):
        return found
    raise Refusal(f"`{text[:60]}` cannot be the responder. {fix}")


def approver_id(text: str) -> str:
    """Return `ANYONE` or the member id that `text` names, or refuse."""
    if text.strip().lower() == ANYONE:
        return ANYONE
    if (found := slack_id(text)) and names_person(found):
        return found
    raise Refusal(
        f"`{text[:60]}` cannot be an approver. Name a person's member id such as `U012AB3CD`, or `anyone`."
    )


def names_person(responder: str | None) -> bool:
    """Say whether an id has the form of a person's. Only Slack can tell an app's user from one."""
    return responder is not None and slack_id(responder) == responder and responder[0] in "UW"


def _persona(text: str, personas: Personas) -> str | None:
    wanted = text.strip().lstrip("@").lower()
    if wanted in personas:
        return wanted
    return next((name for name, persona in personas.items() if persona.name.lower() == wanted), None)
