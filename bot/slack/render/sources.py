"""Draws the list of a debate's sources, which says of each whether it was read."""

from collections.abc import Mapping, Sequence

from bot.discussion.facts.pages import LinkedPage
from bot.discussion.facts.search import DAYS, can_search, may_search
from bot.discussion.facts.sources import Source
from bot.discussion.state import State
from bot.discussion.thread import Thread
from bot.discussion.verdicts.state import Ruling
from bot.slack.markup import escape
from bot.slack.render import words
from bot.slack.render.blocks import Block, actions, button, confirmation, link, small_print

MOST_ROWS, MOST_OFFERED = 15, 4
_SEARCH = confirmation(
    "Search this channel?",
    f"Messages of the last {DAYS} days that bear on the question go to the model, and the panel weighs them.",
    "Search",
)
_MARKS = {"read": ":white_check_mark:", "partly": ":large_yellow_circle:", "unread": ":warning:"}
_WORDS = {"read": "read", "partly": "partly read.", "unread": "not read."}


def source_list(sources: Sequence[Source]) -> list[Block]:
    """List the sources. Where there are many, those that were not read come first."""
    searches = [source for source in sources if source.ref.search]
    shown = sources = [source for source in sources if not source.ref.search]
    if len(shown) > MOST_ROWS:
        shown = sorted(shown, key=lambda source: bool(source.content and source.content.excerpts))[:MOST_ROWS]
    told: set[str] = set()
    rows = [_row(source, told) for source in shown]
    rows += [f"+{len(sources) - len(shown)} more"] * (len(sources) > len(shown))
    rows += [_searched(searches)] if searches else []
    # A block holds 3,000 characters, and a row up to 900.
    return [block for start in range(0, len(rows), 3) for block in small_print(*rows[start : start + 3])]


def page_offers(run_id: str, pages: Mapping[str, LinkedPage]) -> list[Block]:
    """Offer a few pages that the facts link to. Each is a link too, so that a person can look first."""
    shown = [(name, page.ref) for name, page in pages.items()][:MOST_OFFERED]
    names = words.dotted(*(link(ref.url, words.inline(ref.name, 80)) for _, ref in shown))
    more = f" and {len(pages) - len(shown)} more" * (len(pages) > len(shown))
    buttons = [
        button(f"Read {ref.name[:68]}", f"open_page:{number}", f"{run_id}|{name}")
        for number, (name, ref) in enumerate(shown)
    ]
    return (
        [*small_print(f":link: Linked to, and not read: {names}{more}"), actions(*buttons)] if shown else []
    )


def search_offer(state: State, ruling: Ruling, ref: str, thread: Thread) -> list[Block]:
    """Offer to search the channel for a fact that the judge lacks, unless it has been searched."""
    brief, runs = ruling.verdict.brief, thread.runs
    is_open = state.spec.kind == "debate" and not (ruling.by or state.removed)
    if not (is_open and brief and brief.unknowns and can_search(state, runs)) or may_search(state, runs):
        return []
    return [actions(button("Search this channel", "search_channel", f"{state.id}|{ref}", confirm=_SEARCH))]


def _searched(searches: Sequence[Source]) -> str:
    """Say in one line what the channel was searched for, and what came of it."""
    terms = [s.ref.search if s.ref.is_opening else f"“{words.inline(s.ref.search, 60)}”" for s in searches]
    what = f"this channel’s last {DAYS} days for {words.listing(terms, 5)}"
    done = [source.content for source in searches if source.content]
    if len(done) < len(searches):
        return f":hourglass_flowing_sand: Searching {what}…"
    found = len({one.url for content in done for one in content.excerpts if one.text})
    outcome = f"{words.count(found, 'message')} quoted" if found else "nothing found"
    why = next((content.why for content in reversed(done) if content.why), "")
    return f":mag: Searched {what}: {outcome}. {escape(why)}".strip()


def _row(source: Source, told: set[str]) -> str:
    name = link(source.ref.url, words.inline(source.ref.name, 80))
    if (content := source.content) is None:
        return f":hourglass_flowing_sand: {name}: reading…"
    if source.is_late and content.excerpts:
        read = _WORDS[content.status].removesuffix(".")
        late = f":paperclip: {name}: {read} after the verdict, which did not weigh it."
        return f"{late} {escape(content.why or '')}".strip()
    why = "As above." if content.why in told and not content.excerpts else escape(content.why or "")
    told.add(content.why or "")
    return f"{_MARKS[content.status]} {name}: {_WORDS[content.status]} {why}".strip()
