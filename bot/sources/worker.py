"""The child process that parses one source and chooses its passages.

A hostile or huge file can take any time and memory. Here that costs only a process, which is capped.
It reads a line of JSON and then the file's bytes, and writes JSON.
"""

import json
import logging
import sys
from contextlib import suppress
from typing import Any

from bot.sources.choice import choose
from bot.sources.document import MAX_BYTES, SECONDS, TOO_LARGE, Document, Download, Unreadable
from bot.sources.formats import BROKEN, parse
from bot.sources.formats.text import prose

MAX_MEMORY = 1024 * 2**20


def main() -> None:
    order = json.loads(sys.stdin.buffer.readline())
    logging.disable()
    # Windows has no such limits, and macOS refuses the first.
    with suppress(ImportError, ValueError):
        import resource

        resource.setrlimit(resource.RLIMIT_CPU, (SECONDS + 5, SECONDS + 5))
        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, MAX_MEMORY))
    try:
        answer = _read(order)
    except Unreadable as error:
        answer = {"status": "unread", "why": str(error)}
    except MemoryError:
        answer = {
            "status": "unread",
            "why": "Reading it takes over 1 GB of memory. Give the part that matters.",
        }
    except Exception:
        answer = {"status": "unread", "why": BROKEN}
    # Half of a surrogate pair, which a PDF can hold, is no text that could be stored.
    sys.stdout.buffer.write(json.dumps(answer, ensure_ascii=False, default=vars).encode(errors="replace"))


def _read(order: dict[str, Any]) -> dict[str, Any]:
    if "parts" in order:
        document = Document([piece for part in order["parts"] for piece in prose(*part[:3])], order["lacks"])
    else:
        document = parse(
            Download(sys.stdin.buffer.read(), order["name"], order["media_type"], order.get("url", ""))
        )
    if not document.parts:
        raise Unreadable(f"It is empty. {document.lacks}".strip())
    if sum(len(part.text) for part in document.parts) > 2 * MAX_BYTES:
        raise Unreadable(TOO_LARGE)
    kept, whole = choose(document.parts, order["terms"]), len(document.parts)
    is_cut = len(kept) < whole
    long = f"Only {len(kept):,} of its {whole:,} passages were kept, for length. Give the part that matters."
    why = " ".join(filter(None, (long * is_cut, document.lacks)))
    # A total over some of a table's rows would be wrong.
    excerpts = [
        {**part._asdict(), "weight": weight, **({"rows": None} if is_cut else {})} for part, weight in kept
    ]
    return {"status": "partly" if why else "read", "why": why or None, "excerpts": excerpts}


if __name__ == "__main__":
    main()
