"""The base of everything that is stored as JSON."""

from pydantic import BaseModel, ConfigDict


class Stored(BaseModel):
    """Immutable. A field added later needs a default, so that what was stored before still loads."""

    model_config = ConfigDict(frozen=True, defer_build=True)
