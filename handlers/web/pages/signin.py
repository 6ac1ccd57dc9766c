"""Sign a browser in and out."""

import re
import secrets

from aiohttp import web

from handlers.web import access
from handlers.web.inputs import read_form
from handlers.web.pages.page import Page, redirect, render
from handlers.web.site import TOKEN, runtime_of

_OWN_PATH = re.compile(r"/(?![/\\])[!-~]{0,2000}")


async def sign_in_form(request: web.Request, after: str = "/", error: str = "") -> web.Response:
    """Show the sign-in form. It carries its own style, since the files under /static need the token too."""
    nonce, generated = secrets.token_urlsafe(16), request.app[TOKEN].file is not None
    response = await render(
        request, "signin", 401, after=after, error=error, nonce=nonce, generated=generated
    )
    response.headers["Content-Security-Policy"] = (
        f"default-src 'none'; style-src 'nonce-{nonce}'; img-src data:; form-action 'self'; "
        "base-uri 'none'; frame-ancestors 'none'"
    )
    return response


async def by_link(request: web.Request) -> web.Response:
    """Sign in with the code of a link that the server printed."""
    code = request.query.get("code", "")
    if request.app[TOKEN].verifies("link", code, runtime_of(request).clock.now()):
        return _signed_in(request, "/")
    error = "That link has expired. Enter the token instead." if code else ""
    return await sign_in_form(request, error=error)


async def by_token(request: web.Request) -> web.Response:
    """Sign in with the token."""
    form = await read_form(request)
    after = form["after"] if _OWN_PATH.fullmatch(form.get("after", "")) else "/"
    if request.app[TOKEN].matches(form.get("token", "").strip()) and not access.is_cross_site(request):
        return _signed_in(request, after)
    return await sign_in_form(request, after, "That is not this server's token. Copy it again, whole.")


async def sign_out(request: web.Request) -> web.Response:
    """End the browser's session."""
    response = redirect(access.SIGN_IN)
    await access.close_session(request, response)
    return response


def _signed_in(request: web.Request, after: str) -> web.Response:
    response = redirect(after)
    access.open_session(request, response)
    return response


PAGES = (
    Page("GET", access.SIGN_IN, by_link),
    Page("POST", access.SIGN_IN, by_token),
    Page("POST", "/signout", sign_out),
)
