"""Has a model that can see write out what an image shows, once, for the whole panel."""

import base64

from bot.agents.templates import Templates
from bot.discussion.persona import Persona
from bot.models.call import Meter, Prompt
from bot.models.client import Models

_TOKENS = 1000
_SIGNATURES = {
    b"\x89PNG": "image/png",
    b"\xff\xd8\xff": "image/jpeg",
    b"GIF87a": "image/gif",
    b"GIF89a": "image/gif",
}
_BLIND = "NO IMAGE"
"""What the prompt asks for, since some servers drop an image without a word."""


def media_type_of(data: bytes) -> str | None:
    """Return the type of an image that models take, or None for any other bytes."""
    if data[:4] + data[8:12] == b"RIFFWEBP":
        return "image/webp"
    return next((name for start, name in _SIGNATURES.items() if data.startswith(start)), None)


async def transcribe(models: Models, reader: Persona, image: bytes, meter: Meter) -> str | None:
    """Return the image's text and figures, or None if the model cannot see. Raises ModelError."""
    if models.is_built_in(reader.provider, reader.model):
        return None
    template, address = (
        Templates("image"),
        f"data:{media_type_of(image)};base64,{base64.b64encode(image).decode()}",
    )
    prompt = Prompt(template("system"), template("task", blind=_BLIND), _TOKENS, image=address)
    answer = await models.complete(lambda _: prompt, meter, provider=reader.provider, model=reader.model)
    return None if _BLIND in answer.text else answer.text
