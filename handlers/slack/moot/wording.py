"""The words of a `/moot` line."""

HELP = ("help", "h", "?")
SHOW = ("", "show", "list", "ls", "get")
CLEAR = ("clear", "reset", "remove", "delete", "unset", "rm")


def first_word(text: str) -> tuple[str, str]:
    """The first word in lower case, without the dashes and marks that people put around it, and the rest."""
    word, rest = (*text.split(maxsplit=1), "", "")[:2]
    return word.lower().strip("-–—−`*_\"'“”‘’:,.!"), rest.strip()
