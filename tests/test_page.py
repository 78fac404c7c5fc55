"""The page, in real Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from conformance.report.outputs import report_files
from tests.harness import ROOT, require, result, run_of
from tests.test_report import HOSTILE

PUBLISHED = (ROOT / "reports/index.html").as_uri()
PEER = "hipMemcpyPeerAsync/moves-data/within-one-device"


@pytest.fixture(scope="module")
def browser():
    require(shutil.which("chromium"), "Chromium")
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)


@pytest.fixture
def page(browser):
    """Offline, and with no script error."""
    context, errors = browser.new_context(offline=True), []
    page = context.new_page()
    page.on("pageerror", lambda error: errors.append(error))
    page.on("dialog", lambda dialog: errors.append(dialog))
    yield page
    context.close()
    assert not errors


def row(page, key):
    return page.locator(f'tr[data-key="{key}"]')


def test_it_opens_with_the_workloads_and_says_what_was_not_measured(page):
    page.goto(PUBLISHED)
    expect(page.locator("h2").first).to_have_text("Will it run?")
    expect(page.locator("main")).to_contain_text("No AMD or Intel GPU was measured")
    runtime, device_api = page.locator("#score-table .total").all()
    expect(runtime).to_contain_text("no score: no device")
    expect(device_api).to_contain_text("no score: not measured")
    page.locator("#workload-table tr", has_text="upcxx").get_by_text("blocked").first.click()
    expect(page.locator("#detail")).to_contain_text("blocked: ")


def test_a_link_opens_its_row_and_a_cell_its_evidence(page):
    page.goto(f"{PUBLISHED}#row={PEER}")
    expect(row(page, PEER)).to_be_in_viewport()
    row(page, PEER).get_by_text("⊘ unsupported").first.click()
    wanted = ["no peer access", "consensus", "as measured", "hipErrorNotSupported"]
    for text in [*wanted, "hipSuccess", "REQUIRE(hipMemcpyPeerAsync(", "hip-conformance repro"]:
        expect(page.locator("#detail")).to_contain_text(text)


def test_search_and_filters_narrow_the_rows(page):
    page.goto(PUBLISHED)
    page.get_by_label("Search").fill("hipGetErrorName spelling")
    expect(row(page, "hipGetErrorName/spelling")).to_contain_text("cudaErrorMemoryAllocation")
    expect(page.locator("#count")).to_have_text("1 shown")
    page.get_by_label("Search").fill("")
    page.locator("#workload").select_option(label="upcxx")
    expect(row(page, "hipMemcpyPeerAsync")).to_be_visible()
    expect(row(page, "hipGraphLaunch")).to_have_count(0)
    expect(row(page, "hipMalloc/gives-separate-blocks")).to_be_visible()
    page.get_by_label("Only where they differ").check()
    expect(row(page, "hipMalloc/gives-separate-blocks")).to_have_count(0)
    page.locator("#verdict").select_option("unsupported")
    expect(row(page, PEER)).to_be_visible()
    expect(row(page, "hipMalloc")).to_have_count(0)


def test_a_case_that_no_real_shim_passed_is_marked(page):
    page.goto(f"{PUBLISHED}#row=hipLibraryGetGlobal")
    expect(row(page, "hipLibraryGetGlobal/finds-the-variable")).to_contain_text("unconfirmed")
    page.goto(f"{PUBLISHED}#row=hipMemcpyPeerAsync")
    expect(row(page, PEER)).not_to_contain_text("unconfirmed")


def test_the_keyboard_reaches_a_cell(page):
    page.goto(f"{PUBLISHED}#row=area:peer")
    for key in ("Enter", "Enter", "Tab", "Tab", "Enter", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#detail-title")).to_contain_text("hipDeviceCanAccessPeer")
    page.keyboard.press("Escape")
    expect(page.locator("#detail")).to_be_hidden()


def test_a_phone_in_dark_mode(page):
    page.set_viewport_size({"width": 375, "height": 700})
    page.emulate_media(color_scheme="dark")
    page.goto(f"{PUBLISHED}#row={PEER}")
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    expect(page.locator("body")).to_have_css("background-color", "rgb(13, 17, 23)")


def test_a_strangers_text_stays_text(page, harness, corpus):
    fault = result(f"{HOSTILE}/x", "fail", got=HOSTILE, claim=HOSTILE, output=HOSTILE, area=HOSTILE)
    made = report_files([harness.saved(run_of(fault, name=HOSTILE))], corpus)
    page.goto(harness.write("index.html", made["index.html"]).as_uri())
    page.locator("#verdict").select_option("fail")
    page.locator("tr.case").get_by_text("✗ fail").click()
    expect(page.locator("#detail")).to_contain_text('<img src=x onerror="alert(1)">')
    expect(page.locator("img")).to_have_count(0)
