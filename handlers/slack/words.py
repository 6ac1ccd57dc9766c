"""Split a `/moot` line, and name the words that its subcommands share."""

HELP = ("help", "h", "?")
SHOW = ("", "show", "list", "ls", "get")
CLEAR = ("clear", "reset", "remove", "delete", "unset", "rm")


def first_word(text: str) -> tuple[str, str]:
    """Split off the first word, in lower case and without the marks that people put around it."""
    word, rest = (*text.split(maxsplit=1), "", "")[:2]
    return word.lower().strip("-–—−`*_\"'“”‘’:,.!"), rest.strip()
