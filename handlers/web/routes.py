"""All that the API and the dashboard offer. Pages with a label appear in the navigation, in this order."""

from handlers.web.api import decisions as decisions_api
from handlers.web.api import discussions as discussions_api
from handlers.web.api import loops as loops_api
from handlers.web.api import standups as standups_api
from handlers.web.pages import active, decisions, live, loops, new, overview, run, runs, signin, standups

OPERATIONS = (
    *discussions_api.OPERATIONS,
    *decisions_api.OPERATIONS,
    *standups_api.OPERATIONS,
    *loops_api.OPERATIONS,
)

PAGES = (
    *overview.PAGES,
    *new.PAGES,
    *active.PAGES,
    *runs.PAGES,
    *run.PAGES,
    *decisions.PAGES,
    *standups.PAGES,
    *loops.PAGES,
    *live.PAGES,
    *signin.PAGES,
)
