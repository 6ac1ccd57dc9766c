import ast
import json
import re
import sys
from typing import get_args

from bot.discussion.builtin_personas import BUILT_IN
from bot.slack.posts import What
from bot.slack.render.blocks import Draft
from handlers.doctor.samples import samples
from tests.support.shell import ROOT


def draws(function, *, is_renderer):
    """A renderer says so by what it returns. Elsewhere, a function may only pass a drawing on."""
    if is_renderer:
        return function.returns and re.search(r"\b(Draft|Block)\b", ast.unparse(function.returns))
    return re.search(r"\b(Draft|modal)\(", ast.unparse(function))


def drawing_functions():
    files = [*ROOT.glob("bot/**/*.py"), *ROOT.glob("handlers/slack/**/*.py")]
    return {
        (str(file), node.name)
        for file in files
        for node in ast.parse(file.read_text()).body
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
        and draws(node, is_renderer=file.is_relative_to(ROOT / "bot/slack/render"))
    }


def test_every_function_that_draws_for_slack_draws_something_for_the_samples():
    drew = set()

    def note(frame, event, returned):
        if event == "return" and isinstance(returned, Draft | dict | list | tuple) and returned:
            drew.add((frame.f_code.co_filename, frame.f_code.co_name))

    sys.setprofile(note)
    try:
        drawn = samples(BUILT_IN)
    finally:
        sys.setprofile(None)
    wanted = drawing_functions()
    assert {"verdict", "standup_form", "moot_help", "home_view"} <= {name for _, name in wanted}
    # One runs as its module is imported, and the other reads back a notice that was drawn before.
    left_out = {name for _, name in wanted - drew} - {"confirmation", "_draft"}
    assert not left_out, "Draw these in handlers/doctor/samples, so that `moot doctor` checks them."
    assert any('"deny"' in json.dumps(sample.payload) for sample in drawn)


def test_every_kind_of_post_has_a_sample():
    # A file has no layout.
    assert set(get_args(What)) - {sample.name for sample in samples(BUILT_IN)} == {"brief_file"}
