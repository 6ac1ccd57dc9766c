"""Authenticate requests: programs by the token, and browsers by a session that was opened with it."""

from aiohttp import web
from aiohttp.typedefs import Handler

from bot.server import sessions
from bot.text.durations import DAY
from handlers.web.api.discussions import FOR_SCOPED_TOKENS
from handlers.web.inputs import read_form
from handlers.web.local import is_local
from handlers.web.site import SCOPE, TOKEN, Problem, is_for_programs, runtime_of
from handlers.web.token import constant_time_equal

SIGN_IN = "/signin"
SESSION_SECONDS = 30 * DAY

# Slack signs its requests, and signing in checks the token itself.
_OPEN = ("/healthz", "/slack/events", SIGN_IN)
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


@web.middleware
async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Refuse a request without the token or a session, and a form without its CSRF token."""
    if request.path in _OPEN or _has_token(request) or (is_local(request) and is_for_programs(request)):
        return await handler(request)
    for scope in runtime_of(request).config.tokens:
        if constant_time_equal(_bearer(request), scope.secret):
            request[SCOPE] = scope
            if request.match_info.handler not in FOR_SCOPED_TOKENS:
                raise Problem(
                    403,
                    f"The token `{scope.name}` can only start a debate, and read or stop its own by id. "
                    "For this, use the server's MOOT_API_TOKEN.",
                    "Authorization",
                )
            return await handler(request)
    if is_for_programs(request) or not await _is_signed_in(request):
        raise Problem(
            401,
            "The token is missing or wrong. Send `Authorization: Bearer` and the server's MOOT_API_TOKEN, "
            "or, where that is unset, what is in the `.token` file beside its database.",
            "Authorization",
            {"WWW-Authenticate": "Bearer"},
        )
    if request.method not in ("GET", "HEAD"):
        given = (await read_form(request)).get("csrf", "")
        if is_cross_site(request) or not constant_time_equal(given, csrf(request)):
            raise Problem(
                403, "This form is out of date, or from another site. Reload the page and send it again."
            )
    return await handler(request)


async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
    """Add the security and cache headers to a response."""
    if request.path.startswith("/static/"):
        response.headers["Cache-Control"] = "private, no-cache"
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)


def csrf(request: web.Request) -> str:
    """Return the CSRF token of this browser's session."""
    return request.app[TOKEN].sign(f"csrf {_session(request)}")


def is_cross_site(request: web.Request) -> bool:
    return request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")


def open_session(request: web.Request, response: web.StreamResponse) -> None:
    """Set a signed session cookie."""
    session = request.app[TOKEN].issue("session", runtime_of(request).clock.now() + SESSION_SECONDS)
    secure = request.secure or request.headers.get("X-Forwarded-Proto") == "https"
    response.set_cookie(
        _cookie(request), session, max_age=SESSION_SECONDS, httponly=True, samesite="Lax", secure=secure
    )


async def close_session(request: web.Request, response: web.StreamResponse) -> None:
    """End the session, so that a copy of its cookie is refused too."""
    if session := _session(request):
        digest = request.app[TOKEN].sign(session)
        await runtime_of(request).log.write(lambda tx: sessions.end(tx, digest, tx.now + SESSION_SECONDS))
    response.del_cookie(_cookie(request))


def _has_token(request: web.Request) -> bool:
    return request.app[TOKEN].matches(_bearer(request))


def _bearer(request: web.Request) -> str:
    scheme, _, given = request.headers.get("Authorization", "").partition(" ")
    return given.strip() if scheme.lower() == "bearer" else ""


async def _is_signed_in(request: web.Request) -> bool:
    if (session := _session(request)) is None:
        return False
    digest = request.app[TOKEN].sign(session)
    return not await runtime_of(request).log.read(lambda snapshot: sessions.has_ended(snapshot, digest))


def _session(request: web.Request) -> str | None:
    given = request.cookies.get(_cookie(request), "")
    return given if request.app[TOKEN].verifies("session", given, runtime_of(request).clock.now()) else None


def _cookie(request: web.Request) -> str:
    """A host's ports share their cookies, so the demo's needs another name than a real server's."""
    return f"moot-{request.app[TOKEN].sign('cookie')[:6]}"
