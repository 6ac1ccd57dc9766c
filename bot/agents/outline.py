"""Sentences that the built-in model is held to.

It follows few instructions, but llama.cpp turns a schema's `pattern` into a grammar. So the number of
sentences and their first words are not asked for but enforced, and the model writes the rest.
"""

import re

from bot.agents.answer import Schema
from bot.text.sentences import clip, sentences

LONGEST = 260
"""Characters after a sentence's opening, at which the grammar forces a full stop."""

# Without colons, semicolons and line breaks no list can start, and without `<` no tag. A full stop with no
# space after it is part of "3.5" or "Node.js". Allowed after any word, it lets a finished sentence run on.
_DOTTED = "[0-9][.][0-9]|(Node|Next|Nuxt|Vue|Three)[.]js"
_REST = rf'([^"\\.!?:;<>{{}}\x00-\x1f]|{_DOTTED}){{12,{LONGEST}}}[.]'
_UNSAFE = re.compile(r"[^\w ,'’-]")


def outlined(*openings: str) -> Schema:
    """A string with a sentence for each opening. An empty opening leaves the whole sentence free."""
    starts = (f"{_UNSAFE.sub('', opening)} " if opening else "[A-Z]" for opening in openings)
    return {"type": "string", "pattern": f"^{' '.join(start + _REST for start in starts)}$"}


def one_item(opening: str) -> Schema:
    return {"type": "array", "items": outlined(opening), "minItems": 1, "maxItems": 1}


def unforced(text: str) -> str:
    """Without the sentences that the grammar may have cut short. If that is all, it is marked as cut."""
    found = sentences(text)
    kept = [sentence for sentence in found if len(sentence) <= LONGEST]
    return "".join(kept).strip() if kept else clip(text, LONGEST)
