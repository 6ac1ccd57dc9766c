import os
import shutil

import pytest
from playwright.async_api import async_playwright

from handlers.cli.show import MANIFEST
from handlers.playground.server import Playground
from tests.support.model_server import ModelServer
from tests.support.panel import scripted
from tests.support.shell import Shell


@pytest.fixture
def one_core():
    """llama.cpp starts a thread for each core that it may use, and they spin while other tests hold one."""
    if not hasattr(os, "sched_getaffinity"):
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    yield
    os.sched_setaffinity(0, cores)


@pytest.fixture
async def model():
    server = await ModelServer(scripted()).start()
    yield server
    await server.stop()


@pytest.fixture
async def slack():
    """The playground on real time, for a bot in a process of its own."""
    playground = Playground(MANIFEST)
    await playground.start()
    yield playground
    await playground.stop()


@pytest.fixture
async def moot(tmp_path, model):
    shell = Shell(tmp_path)
    shell.use_model(model)
    yield shell
    await shell.close()


@pytest.fixture
async def page():
    chromium = shutil.which("chromium")
    if chromium is None:
        pytest.skip("chromium is not installed")
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=chromium, args=["--disable-background-networking"]
        )
        page, errors = await browser.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
        await browser.close()
    assert errors == []
