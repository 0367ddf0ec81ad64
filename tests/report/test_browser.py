"""The page in a real browser. These skip without Playwright and Chromium."""

import shutil

import numpy as np
import pytest

import hycut

HOSTILE = [
    "</script><script>alert(1)</script>",
    "<img src=x onerror=alert(1)>",
    '"><svg onload=alert(1)>',
    "<!--<script>",
    "`${alert(1)}` \\u003c &amp;",
    "__proto__",
    "W" * 200,
]


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    if not (program := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("install Chromium")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """Three departments of 24, 16 and 8 products, on shelves of 8."""
    rng, departments = np.random.default_rng(0), np.repeat([0, 0, 0, 1, 1, 2], 8)
    lines = []
    for order in range(900):
        shelf = np.arange(8) + 8 * (order % 6)
        near = np.flatnonzero(departments == departments[shelf[0]])
        basket = *rng.choice(shelf, 4), rng.choice(near), *rng.choice(48, int(order % 25 == 0))
        lines += [(order, product) for product in basket]
    orders, products = np.array(lines).T
    names = [*HOSTILE, "Crème brûlée", *(f"thing {chr(57 + i)}{i} here" for i in range(8, 48))]
    table = {
        "order": orders,
        "product": [f"{HOSTILE[1]}{product}" for product in products],
        "name": [names[product] for product in products],
        HOSTILE[1]: [HOSTILE[product % 5] for product in products],
        "price": 0.5 + products,
    }
    profile = [HOSTILE[1], "price"]
    hg = hycut.read(table, vertex="product", edge="order", name="name", profile=profile)
    path = tmp_path_factory.mktemp("report") / "shop.html"
    hycut.write_report(hycut.cluster(hg, 3), path, title=HOSTILE[0])
    return path


@pytest.fixture
def visit(browser):
    """Open a page. It must raise no error or dialog, and ask for nothing but itself."""
    troubles = []

    def opened(path, width=1200, **options):
        page = browser.new_page(viewport={"width": width, "height": 800}, **options)
        for event in "pageerror", "console", "dialog":
            page.on(event, lambda trouble: troubles.append(trouble))
        page.on("request", lambda asked: asked.url == path.as_uri() or troubles.append(asked))
        page.goto(path.as_uri())
        return page

    yield opened
    assert not troubles


def column(page, table, number):
    return page.locator(f".{table} tr[data-group] td:nth-child({number})").all_inner_texts()


def test_search_shows_the_group_and_the_neighbours(visit, shop):
    page = visit(shop)
    page.fill("input[type=search]", "BRULEE creme")
    assert "Crème brûlée" in page.inner_text("#found b")
    assert "is in group 0" in page.inner_text("#found")
    near = page.locator("#found button").all_inner_texts()
    assert len(near) == 6 and all(name[:100] in {own[:100] for own in HOSTILE} for name in near)
    assert page.locator("circle:not(.faded)[data-group]").count() == 24
    page.click("#found button")
    assert page.inner_text("#found b") == near[0]
    page.fill("input[type=search]", "no such thing")
    assert page.inner_text("#search") == "Nothing matches."


def test_hostile_names_stay_text(visit, shop):
    page = visit(shop)
    for name in HOSTILE[:-1]:
        page.fill("input[type=search]", name)
        assert page.inner_text("#found b") == name
    assert page.locator("img").count() == 0 and page.locator("script").count() == 2
    assert page.title().startswith(HOSTILE[0])


def test_drilling_down_and_back(visit, shop):
    page = visit(shop)
    assert page.locator("#tiles > div").count() == 3
    page.click("#tiles > div")
    assert page.locator("#members button").count() == 24
    assert page.locator("#tiles small").all_inner_texts() == ["Part of group 0: 8 products"] * 3
    page.click("#tiles > div")
    assert page.locator("#members button").count() == 8
    page.click("#trail button")
    assert page.inner_text("#tiles small") == "Group 0: 24 products"


def test_sorting(visit, shop):
    page = visit(shop)
    for expected in ["0", "1", "2"], ["2", "1", "0"]:
        page.click(".groups th:nth-child(3)")
        assert column(page, "groups", 1) == expected
    page.click(".profile th:has-text('price: mean')")
    assert column(page, "profile", 1) == ["2", "1", "0"]


@pytest.mark.parametrize("scripts", [True, False])
def test_a_phone_needs_no_sideways_scrolling_and_no_script(visit, shop, scripts):
    page = visit(shop, 360, java_script_enabled=scripts)
    page.click(".groups summary")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.locator(".groups code:visible").count() == 24
    assert page.locator("#tiles > div:visible").count() == 3
    assert page.is_visible("#search") == scripts


def test_a_long_table_unfolds_without_a_script(visit, tmp_path):
    result = hycut.cluster(hycut.Hypergraph(np.arange(300).reshape(-1, 3)), 100)
    hycut.write_report(result, tmp_path / "long.html")
    page = visit(tmp_path / "long.html", java_script_enabled=False)
    assert page.locator("tr[data-group]:visible").count() == 12
    page.check("input[type=checkbox]")
    assert page.locator("tr[data-group]:visible").count() == 100
