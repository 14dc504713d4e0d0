"""Headless Chromium, for the report and the review page."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
ATTACK = "</script><script>document.title='hacked'</script><img src=x onerror=alert(1)> 😀 "

needs_chromium = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")


@contextmanager
def new_page():
    """It fails the test if a script does, if users' text runs, or if another site is asked."""
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page()
        page.set_default_timeout(10_000)
        trouble, loaded = [], []
        page.on("pageerror", lambda error: trouble.append(error.message))
        page.on("dialog", lambda dialog: trouble.append(dialog.message))
        page.on("request", lambda request: loaded.append(request.url))
        yield page
        assert (trouble, page.title() == "hacked") == ([], False)
        assert all(
            url.partition("#")[0] == loaded[0].partition("#")[0] or "token=" in url
            for url in loaded
        )
