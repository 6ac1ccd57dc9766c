"""views.* and blocks.validate."""

from typing import Any

from handlers.playground.api.request import ApiRequest
from handlers.playground.blocks import checked_blocks, checked_view
from handlers.playground.content import content, structured
from handlers.playground.errors import ApiError
from handlers.playground.workspace import Json


def open_(request: ApiRequest) -> Json:
    views = request.slack.views
    return {"view": views.open(views.redeem(request.text("trigger_id")), _view(request))}


def push(request: ApiRequest) -> Json:
    views = request.slack.views
    return {"view": views.push(views.redeem(request.text("trigger_id")), _view(request))}


def update(request: ApiRequest) -> Json:
    external_id = request.args.get("external_id")
    key, value = ("external_id", external_id) if external_id else ("id", request.text("view_id"))
    return {"view": request.slack.views.update(_view(request), key, value, request.args.get("hash"))}


def publish(request: ApiRequest) -> Json:
    user = request.user(request.text("user_id"))
    return {"view": request.slack.views.publish(user.id, _view(request), request.args.get("hash"))}


def validate(request: ApiRequest) -> Json:
    given = [name for name in ("blocks", "message", "view") if request.args.get(name)]
    if len(given) != 1:
        raise ApiError("invalid_arguments", "must provide exactly one of `blocks`, `view`, or `message`")
    try:
        _validate(request)
    except ApiError as error:
        said = [message.removeprefix("[ERROR] ").partition(" [json-pointer:") for message in error.messages]
        faults = [
            {"code": "failed_constraint", "message": message, "pointer": pointer.removesuffix("]")}
            for message, _, pointer in said or [(error.code, "", "/")]
        ]
        raise ApiError(f"invalid_{given[0]}", errors=faults) from None
    return {}


def _validate(request: ApiRequest) -> None:
    if view := _view(request):
        checked_view(view, "home" if isinstance(view, dict) and view.get("type") == "home" else "modal")
    elif isinstance(message := structured(request.args, "message", "invalid_arguments"), dict):
        content(message)
    else:
        checked_blocks(structured(request.args, "blocks", "invalid_blocks_format"), "message")


def _view(request: ApiRequest) -> Any:
    return structured(request.args, "view", "invalid_arguments")
