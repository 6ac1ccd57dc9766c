"""The child process that fetches and serves the built-in model.

It reads its order as one line of JSON, reports in lines of JSON, and ends when its standard input closes,
which the operating system does however the parent dies. Being a process, it can be stopped in the middle
of a download or an answer, and llama.cpp's logging and crashes stay out of the bot.
"""

import json
import os
import sys
import threading
from pathlib import Path
from typing import Any

from bot.models.call import ModelError
from bot.models.local.weights import gguf_file


def main() -> None:
    order = json.loads(sys.stdin.readline())
    watcher = threading.Thread(target=_end_with_parent, daemon=True)
    watcher.start()
    # Libraries print, so reports get standard output to themselves.
    reports = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)

    def report(**fields: object) -> None:
        reports.write(json.dumps(fields) + "\n")

    try:
        path = gguf_file(order["source"], Path(order["cache_dir"]), lambda *step: report(progress=step))
        report(progress=("Starting the model", 0, None))
        server = _serve(path, order["key"], order["slots"], order["slot_tokens"])
    except ModelError as error:
        report(error=str(error), permanent=error.permanent)
        return
    report(progress=("Starting the model", 1, 1))
    # Nobody reads the log from here on, and it would grow for as long as the bot runs.
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)
    report(address=server.listening_address)
    watcher.join()


def _end_with_parent() -> None:
    while os.read(0, 1024):
        pass
    os._exit(0)


def _serve(path: Path, key: str, slots: int, slot_tokens: int) -> Any:
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path = str(path)
    params.hostnames = ["127.0.0.1"]
    params.port = 0
    params.api_keys = [key]
    params.ui = False
    params.n_parallel = slots
    params.n_ctx = slots * slot_tokens
    params.default_template_kwargs = {"enable_thinking": "false"}  # Thinking takes minutes on a CPU.
    params.cache_ram_mib = 0  # By default, up to 8 GB of old prompts are kept.
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = _threads()
    # Cooler than llama.cpp's default. There is no penalty on repeats, which garbles copied figures. A
    # provider's temperature still wins.
    params.sampling.temp, params.sampling.min_p = 0.3, 0.1
    try:
        return xllamacpp.Server(params)
    except RuntimeError as error:
        raise ModelError(
            f"llama.cpp could not load {path}. Check that memory is free and that the file is a whole GGUF "
            "chat model. If Moot fetched it, delete it and Moot will fetch it again.",
            permanent=True,
        ) from error


def _threads() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    # On larger machines half the count is hyperthreads or efficiency cores, which slow llama.cpp down.
    return cores if cores <= 4 else min(max(cores // 2, 4), 16)


if __name__ == "__main__":
    main()
