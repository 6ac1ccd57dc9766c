"""Samples of what a loop shows."""

from collections.abc import Mapping

from bot.discussion.persona import Persona
from bot.discussion.spec import LoopQuestion
from bot.discussion.verdicts.result_schema import ResultSchema
from bot.loops import events as e
from bot.loops.definition.file import parse_loop
from bot.loops.form import catalog, start_form
from bot.loops.posts import ACTION, draw
from bot.loops.state import LoopState, fold
from handlers.doctor.samples.scene import ALEX, NOW, PLACE, Sample, Scene

_LOOP = """
apiVersion: agh.loop/v1
kind: Loop
meta: {name: release, description: Decide whether a version goes out.}
inputs:
  version: {type: string, required: true, description: The version to release}
  canary: {type: boolean, default: true}
contract: {goal: Decide on the release., definition_of_done: A person has approved it.}
graph:
  nodes:
    - id: ask
      class: action
      kind: agh__network_send
      params: {channel: launch, body: {text: "Release {{ .inputs.version }}?"}}
      harvest: {kind: channel_result, window: 30m}
start: [{kind: manual}]
"""


def samples(personas: Mapping[str, Persona]) -> list[Sample]:
    """Return the samples."""
    loop = parse_loop(_LOOP, "sample.yaml", personas)
    scene = Scene(loop=loop.name, asking=LoopQuestion(demand=ResultSchema(), window=1800))
    scene.ask("approval", text="Deploy 2.1?", buttons={f"{ACTION}:approve": "Approve"}, ref="run|1")
    scene.add("list of loops", catalog([loop]))
    scene.add("loop form", start_form(loop, personas, {}, PLACE.channel))
    run = LoopState("abcdef012345", e.Queued(loop=loop, version=1, inputs={}, start="manual"), NOW)
    asked = e.Asked(node="ask", matter="gate", text="Deploy 2.1?", choices=("approve", "reject"), window=600)
    for event in (asked, e.Passed(node="ask", criterion="manager", by=ALEX), e.Ended(type="done")):
        fold(run, event, NOW)
        scene.add("step", draw(run, run.seq, scene.state))
    return scene.samples
