import os
import shutil

from playwright.sync_api import sync_playwright

from tests.needs import need


def test_the_report_in_a_browser(project):
    chromium = need(shutil.which("chromium") or shutil.which("google-chrome"), "Chromium")
    project.edit("docs/guide.md", variables={"LOGNAME": "<b>second"})
    project.bash("sed -i s/a/b/ docs/guide.md", variables={"LOGNAME": "<b>second"})
    project.bash("echo '</script><img src=x onerror=\"document.title=1\"> $title' > '<b>.md'", session="<i>other")
    report = project.base / "report.html"
    assert project.cli("report", "--output", str(report)).returncode == 0
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, env=dict(os.environ))
        page, requests = browser.new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(report.as_uri())
        assert requests == [report.as_uri()]
        assert page.title() == "writeguard: repo" and page.locator("img, article b, article i, #people b").count() == 0
        assert page.locator("details tbody tr:visible").count() == 3
        assert page.locator(".workaround").count() == 1 and page.locator(".bars i").count() >= 1
        page.fill("#search", "ONERROR")
        assert page.locator("details:visible").count() == page.locator("details tbody tr:visible").count() == 1
        page.fill("#search", "second@")
        assert page.locator("article:visible").count() == 1 and page.locator("details tbody tr:visible").count() == 2
        assert page.locator("#people tr", has_text="<b>second@").locator("td").nth(2).inner_text() == "2"
        backgrounds = set()
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        assert len(backgrounds) == 2
        browser.close()
