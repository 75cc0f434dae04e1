"""The report, in a real browser."""

from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.conftest import TYPICAL, assess, like, program
from tests.support.scripted import says

ATTACK = "<img src=x onerror=\"document.title='taken'\"> {{ 7 + 7 }}"


def test_report_stands_alone_shows_dissent_and_keeps_text_as_text(server):
    members = [server.member("a", says("TD", ATTACK))] * 2 + [server.member("b", says("ASD", "Slow to turn."))]
    visit = like(TYPICAL, "context: <b>bold</b>")
    assess(visit, "--rounds", 1, *(f"--model={member}" for member in members))
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium"))
        page = browser.new_page(viewport={"width": 390, "height": 800})
        requested = []
        page.on("request", lambda request: requested.append(request.url))
        address = Path("out/report.html").absolute().as_uri()
        page.goto(address)
        assert page.inner_text("h1") == "Signs of autism not seen in this visit"
        first_screen = page.inner_text(".result")
        assert all(text in first_screen for text in (ATTACK, "<b>bold</b>", "Not unanimous (2 TD, 1 ASD)"))
        assert page.locator("img, b, script").count() == 0
        assert "Slow to turn." in page.locator(".opinion", has_text="(dissent)").last.inner_text()
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        page.click("a[href='#trial-10']")
        assert "Not observed" in page.inner_text("tr:target")
        assert requested == [address]
