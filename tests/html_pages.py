"""What the tests of --html share."""

from pathlib import Path

import pytest

HOSTILE = (
    "\"'></pre></title></svg></script><script>window.ran=1</script>"
    "<img src=x onerror=window.ran=1>{{ 7*7 }}\x1b[2J\u202e" + "W" * 150
)
PAGE = Path("page.html")


@pytest.fixture
def opened(browser):
    """Every test also proves no script error and no request but for the file."""
    pages, problems, requested = [], [], []

    def open_page(width=1280, **options):
        page = browser.new_page(viewport={"width": width, "height": 720}, **options)
        pages.append(page)
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda message: problems.append(message.text))
        page.on("request", lambda request: requested.append(request.url))
        page.goto(PAGE.resolve().as_uri())
        return page

    yield open_page
    for page in pages:
        page.close()
    assert problems == []
    assert set(requested) == {PAGE.resolve().as_uri()}
