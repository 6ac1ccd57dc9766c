"""Turn exceptions into responses: JSON for programs, a page for people."""

import logging

from aiohttp import web
from aiohttp.typedefs import Handler

from bot.errors import BadField, Missing, Refusal, with_field_names
from handlers.web.pages.page import render
from handlers.web.pages.signin import sign_in_form
from handlers.web.site import SCOPE, Problem, is_for_programs
from storage.errors import StorageError

logger = logging.getLogger(__name__)


@web.middleware
async def answer_errors(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Catch whatever a handler raises, and answer with the fitting status."""
    try:
        return await handler(request)
    except (web.HTTPRedirection, web.HTTPSuccessful):
        raise
    except Exception as error:
        problem = _problem(request, error)
    # A page names the workspace, which is not for a scoped token.
    if is_for_programs(request) or SCOPE in request:
        said = str(problem) if "Moot-Flags" in request.headers else with_field_names(str(problem))
        response = web.json_response({"error": said, "field": problem.field}, status=problem.status)
    elif problem.status == 401:
        response = await sign_in_form(request, request.path_qs if request.method == "GET" else "/")
    else:
        response = await render(request, "problem", problem.status, problem=problem)
    response.headers.update(problem.headers)
    return response


def _problem(request: web.Request, error: Exception) -> Problem:
    match error:
        case Problem():
            return error
        case BadField():
            return Problem(422, str(error), error.field.replace("-", "_"))
        case Missing():
            return Problem(404, str(error), "id")
        case Refusal():
            return Problem(409, str(error))
        case StorageError():
            return Problem(503, str(error), headers={"Retry-After": "2"})
        case web.HTTPMethodNotAllowed():
            allowed = ", ".join(sorted(error.allowed_methods))
            return Problem(405, f"This address takes {allowed}.", headers={"Allow": allowed})
        case web.HTTPNotFound():
            hint = " `/api/openapi.json` lists what there is." if is_for_programs(request) else ""
            return Problem(404, f"There is nothing at this address.{hint}")
        case web.HTTPException():
            return Problem(error.status, error.text or error.reason)
    logger.error("%s %s failed.", request.method, request.match_info.route.resource, exc_info=error)
    return Problem(500, "Moot hit an error of its own. Its log has the details.")
