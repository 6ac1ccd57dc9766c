"""Follows what a debate took from elsewhere in Slack: linked messages, files and recalled decisions."""

from collections.abc import Collection, Sequence
from typing import Any

from bot.debates.searches import any_message
from bot.debates.sources import erase_sources, quoted_words, withdraw_sources
from bot.discussion import events as e
from bot.discussion.facts.sheet import LONG_TEXT
from bot.discussion.facts.sources import EXCERPTS, Excerpt, Source, addresses, link_to, linked_message
from bot.discussion.spec import Precedent
from bot.discussion.state import State
from bot.erasure.rewriting import rewrite_events
from bot.erasure.words import erase_search_results, erase_words, follow_sheet, withdraw_doubts
from bot.eventlog.codec import text_key
from bot.eventlog.transaction import Transaction
from bot.slack.markup import clip
from bot.sources.formats.text import prose
from bot.text.copies import REMOVED
from storage import citations, decisions, events
from storage.events import EventRow

DELETED = "It has been deleted in Slack."
TURNED_PRIVATE = "It is from a private channel, so it was taken out. Quote what may be shared."
EDITED = ", edited since"
_WITHDRAWN = Precedent(run="", topic="", decision="", why="", date="")


def follow_message(
    tx: Transaction, key: str, root: str, text: str = "", version: str = "", writer: str | None = None
) -> None:
    """Give a message its new text, or none, in each debate that found it, or linked it or its `root`."""
    for run_id in citations.runs_citing(tx.db, ["message"], {key, root, any_message(key)}):
        state, gone = tx.load(run_id), list[str]()
        is_elsewhere = root != f"{state.origin.channel}/{state.thread_ts}"
        # A bot may edit its message every second, and the search has to end.
        spoils_search = is_elsewhere and bool(writer or not text)
        for source in [one for one in state.sources.values() if one.ref.kind == "message"]:
            if source.content is None:
                if spoils_search if source.ref.search else linked_message(source.ref.url) in (key, root):
                    _read_again(tx, state, source)
                continue
            before = source.content.excerpts
            if (after := _reworded(before, key, text, version)) != before:
                gone += [old.text for old, new in zip(before, after, strict=True) if old != new]
                _store(tx, state, source, after, DELETED)
        if gone and is_elsewhere:
            # A page that was opened from it goes with its link.
            gone.append(withdraw_sources(tx, state.thread, key, but=[*map(link_to, addresses(text))]))
        if gone:
            _erase(tx, state, [" ".join(gone).strip()], writer)


def withdraw_file(tx: Transaction, file_id: str, writer: str | None = None) -> None:
    """Take a deleted file, and its name, out of each debate that was given it."""
    for run_id in citations.runs_citing(tx.db, ["file", "linked_file"], [file_id]):
        state = tx.load(run_id)
        found = [source for source in state.sources.values() if source.ref.slack_file == file_id]
        for source in found:
            reply = state.replies.get(source.message or "")
            if reply and source.ref.file_id:
                writer = writer or reply.message.author.id
                if reply.message.is_wordless and (said := events.read_text(tx.db, reply.message.key)):
                    events.rewrite_text(tx.db, reply.message.key, said.replace(source.ref.name, REMOVED))
        if found:
            _erase(tx, state, [erase_sources(tx, run_id, found)], writer)


def withdraw_source(tx: Transaction, run_id: str, source_id: int, why: str) -> None:
    """Take away what was read of a source, which stays listed with the reason."""
    state = tx.load(run_id)
    source = state.sources.get(source_id)
    if source and source.content and source.content.excerpts:
        _store(tx, state, source, (), why)
        _erase(tx, state, [quoted_words(tx, state, source)], None)


def withdraw_channel(tx: Transaction, channel: str) -> None:
    """Take the messages, decisions and news of a channel that has turned private out of other channels."""
    for run_id, targets in citations.take_from(tx.db, channel).items():
        for source in [*tx.load(run_id).sources.values()]:
            if source.ref.kind == "message" and linked_message(source.ref.url) in targets:
                if source.content is None:
                    _read_again(tx, tx.load(run_id), source)
                withdraw_source(tx, run_id, source.id, TURNED_PRIVATE)
        forget_decisions(tx, tx.load(run_id), targets)
        withdraw_doubts(tx, [run_id], lambda doubt: (doubt.channel, doubt.origin) == (channel, "public"))


def check_linked_files(tx: Transaction, file_ids: Collection[str] | None = None) -> None:
    """Have Slack asked again about these linked files, or about all."""
    for run_id in citations.runs_citing(tx.db, ["linked_file"], file_ids):
        tx.mark_unread(run_id)


def forget_decisions(tx: Transaction, state: State, run_ids: Collection[str]) -> None:
    """Take these decisions out of a run that recalled them or searched for them."""

    def forgotten(row: EventRow, data: dict[str, Any]) -> dict[str, Any]:
        # One that is withdrawn keeps its place, so that no fact is renumbered.
        for known in data.get("precedents", ()):
            known.update(_WITHDRAWN.model_dump() if known["run"] in run_ids else {})
        verdict = data.get("verdict", {})
        for name in ("relies_on", "contradicts"):
            if (verdict.get(name) or {}).get("run") in run_ids:
                verdict[name] = None
        return data

    # The log has each as it is now, and the run as it was recalled.
    words = {text for row in decisions.of_runs(tx.db, run_ids) for text in (row.topic, row.why)}
    words |= {
        text for one in state.precedents if one.run in run_ids for text in (one.topic, one.why, one.doubt)
    }
    words.discard("")
    was_found = erase_search_results(tx, state.id, lambda result: any(w[:100] in result for w in words))
    if rewrite_events(tx, state.id, forgotten) or was_found:
        _erase(tx, state, sorted(words), None)


def _reworded(excerpts: tuple[Excerpt, ...], key: str, text: str, version: str) -> tuple[Excerpt, ...]:
    """The new text takes the old one's places, so that no fact is renumbered."""
    places = [index for index, one in enumerate(excerpts) if linked_message(one.url) == key]
    pieces = [part.text for part in prose(text)]
    if all(excerpts[index].text in pieces for index in places if excerpts[index].text):
        return excerpts
    if version and float(version) <= float(excerpts[places[0]].version or 0):
        # Slack may send an earlier edit again.
        return excerpts
    pieces[len(places) - 1 :] = [clip(" ".join(pieces[len(places) - 1 :]), LONG_TEXT)]
    after = list(excerpts)
    for index, piece in zip(places, pieces + [""] * len(places), strict=False):
        place = excerpts[index].place.removesuffix(EDITED) + EDITED
        edited = excerpts[index].model_copy(update={"text": piece, "place": place, "version": version})
        after[index] = edited if piece else Excerpt(text="")
    return tuple(after)


def _store(tx: Transaction, state: State, source: Source, excerpts: Sequence[Excerpt], why: str) -> None:
    """With no words left, the source is unread, and `why` says why."""
    key = text_key(state.id, source.read_at)
    if any(one.text for one in excerpts):
        events.rewrite_text(tx.db, key, EXCERPTS.dump_json(tuple(excerpts), exclude_defaults=True).decode())
        return
    events.erase_text(tx.db, key)
    unread = {"status": "unread", "why": why}
    rewrite_events(tx, state.id, lambda row, data: data | unread if row.seq == source.read_at else data)


def _read_again(tx: Transaction, state: State, source: Source) -> None:
    """A reading that is under way may have fetched the old words already."""
    if not state.end:
        erase_sources(tx, state.id, [source])
        tx.append(tx.load(state.id), e.SourceAdded(message=source.message, text=source.ref.model_dump_json()))


def _erase(tx: Transaction, state: State, texts: Sequence[str], writer: str | None) -> None:
    tx.reload(state.id)
    totals, since = follow_sheet(tx, state.thread), tx.row(state.thread).created_at
    for text in texts:
        erase_words(tx, state.thread, text, writer=writer, since=since, totals=totals)
