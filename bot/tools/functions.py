"""Loads the operator's own Python, and calls it without holding up the event loop."""

import asyncio
import importlib.util
import inspect
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Any, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model
from pydantic_core import to_json

from bot.errors import Refusal
from bot.tools.tool import Tool, ToolContext, ToolError

Function = Callable[..., Any]

READ_ONLY = "__moot_read_only__"
"""The attribute that `moot.tool` sets."""


def load_functions(path: Path) -> dict[str, Function]:
    """Run a file, and return the functions that it defines or imports, except private ones."""
    name = f"moot_plugin_{sha256(bytes(path.resolve())).hexdigest()[:12]}"
    spec = importlib.util.spec_from_file_location(name, path)
    if not (spec and spec.loader and path.is_file()):
        raise Refusal(f"`{path}` is not a Python file. Check the path.")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == spec.origin]
        where = f"{path}:{lines[-1]}" if lines else path
        raise Refusal(
            f"`{where}` cannot be loaded: {described(error)}. Mend it, or take it off the list."
        ) from None
    return {key: value for key, value in vars(module).items() if inspect.isfunction(value) and key[0] != "_"}


async def invoke(function: Function, *args: Any, **kwargs: Any) -> Any:
    """Call a function. A plain one cannot be interrupted, so it gets a daemon thread."""
    if inspect.iscoroutinefunction(function):
        return await function(*args, **kwargs)
    outcome: Future[Any] = Future()
    outcome.set_running_or_notify_cancel()

    def work() -> None:
        try:
            outcome.set_result(function(*args, **kwargs))
        except BaseException as error:
            is_plain = isinstance(error, Exception) and not isinstance(error, StopIteration)
            outcome.set_exception(error if is_plain else RuntimeError(described(error)))

    threading.Thread(target=work, name="moot-plugin", daemon=True).start()
    result = await asyncio.wrap_future(outcome)
    return await result if inspect.isawaitable(result) else result


def function_tool(name: str, function: Function) -> Tool:
    """Make a tool of a function. Its types are the schema, and its docstring is the description."""
    arguments, schema = _arguments(name, function)

    async def run(given: dict[str, Any], _: ToolContext) -> str:
        try:
            checked = arguments.model_validate(given)
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
            raise ToolError(f"It was not run, because of its arguments. {'; '.join(faults)}") from None
        fields = arguments.model_fields
        result = await invoke(function, **{str(fields[key].alias): value for key, value in checked})
        return result if isinstance(result, str) else to_json(result, fallback=str).decode()

    return Tool(name, inspect.getdoc(function) or "", schema, getattr(function, READ_ONLY, False), run)


def described(error: BaseException, hide: Callable[[str], str] = str) -> str:
    """Name an error briefly. `hide` takes out secrets first, since half of one would not be found."""
    return f"{type(error).__name__}: {hide(str(error))[:300]}".rstrip(": ")


def _arguments(name: str, function: Function) -> tuple[type[BaseModel], dict[str, Any]]:
    try:
        hints = get_type_hints(function, include_extras=True)
        fields: dict[str, Any] = {}
        for number, (key, parameter) in enumerate(inspect.signature(function).parameters.items()):
            is_named = parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
            if key not in hints or not is_named:
                raise TypeError(f"`{key}` is not a named parameter with a type")
            default = ... if parameter.default is parameter.empty else parameter.default
            # Under its own name, a parameter called `json` or `schema` would clash with pydantic's.
            fields[f"p{number}"] = (Annotated[hints[key], Field(alias=key)], default)
        model = create_model(name, __config__=ConfigDict(extra="forbid"), **fields)
        return model, model.model_json_schema()
    except Exception as error:
        raise Refusal(
            f"`{name}` cannot be a tool: {str(error)[:200]}. Write it like `def {name}(city: str)`."
        ) from None
