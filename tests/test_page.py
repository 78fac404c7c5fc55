"""The page, in real browsers."""

import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from conformance.results.load import load_run
from tests.harness import ROOT, WHOLE_RUN_OF_0_1_0, report_of, require, result, run_of
from tests.test_report import HOSTILE

pytestmark = pytest.mark.slow

PUBLISHED = (ROOT / "reports/index.html").as_uri()
PEER = "hipMemcpyPeerAsync/moves-data/within-one-device"
CHIPSTAR, CUDA = "chipstar-pocl", "cuda-7.13-h100"
AUGUST, INTEL = "chipstar-2026-08-pocl", "chipstar-intel-cpu"
NO_DEVICE = "rocm-5.2-no-device"
SETTINGS = {
    "chromium": {"offline": True, "permissions": ["clipboard-read", "clipboard-write"]},
    "firefox": {},
}


@pytest.fixture(scope="module")
def playwright():
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="module")
def chromium(playwright):
    require(shutil.which("chromium"), "Chromium")
    quiet = ["--disable-background-networking", "--disable-component-update"]
    return playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)


@pytest.fixture(scope="module")
def firefox(playwright):
    """Debian's, which Playwright drives through WebDriver BiDi."""
    require(shutil.which("firefox-esr"), "Firefox")
    path = shutil.which("firefox-esr")
    return playwright.firefox.launch(channel="moz-firefox", executable_path=path)


@pytest.fixture
def page(request):
    """With no script error. In Chromium, which is the default, it is offline too."""
    name, errors = getattr(request, "param", "chromium"), []
    context = request.getfixturevalue(name).new_context(**SETTINGS[name])
    page = context.new_page()
    page.on("pageerror", lambda error: errors.append(error))
    page.on("dialog", lambda dialog: errors.append(dialog))
    yield page
    context.close()
    assert not errors


in_both_browsers = pytest.mark.parametrize("page", ["chromium", "firefox"], indirect=True)
# Firefox is slow to drive, so CI has time for it only where the browsers are likely to differ.
in_both_if_there_is_time = pytest.mark.parametrize(
    "page", ["chromium", pytest.param("firefox", marks=pytest.mark.exhaustive)], indirect=True
)


def row(page, key):
    return page.locator(f'tr[data-key="{key}"]')


def headings(page):
    return page.locator("#matrix thead th span")


def tick_verdict(page, name):
    page.locator("#verdict-choice").evaluate("choice => choice.open = true")
    page.locator(f'input[name=verdict][value="{name}"]').check()


def open_own(page, harness, corpus, *runs):
    made = report_of([harness.saved(run) for run in runs], corpus)
    page.goto(harness.write("index.html", made["index.html"]).as_uri())


def test_it_leads_with_the_scores_their_caveats_and_the_way_in(page):
    page.goto(PUBLISHED)
    assert page.locator("h2").all_inner_texts()[:2] == ["Scoreboard", "Will it run?"]
    caveats = {
        "rocm-7.2.4-emulated": "emulated",
        NO_DEVICE: "no device",
        "cuda-6.2.2-h100": "substituted",
    }
    for name, caveat in caveats.items():
        expect(page.locator("#score-table tr", has_text=name).locator(".badge")).to_contain_text(
            [caveat]
        )
    expect(page.locator("#score-table tr", has_text=CUDA)).to_contain_text("of 810")
    expect(page.locator("header")).to_contain_text("pip install")
    for words in ("rest on a run of one reference", "Debian's build", "by a language model"):
        expect(page.locator("main")).to_contain_text(words)
    for link in page.locator("a:not([href^='#'])").all():
        assert link.get_attribute("href") in {path.name for path in ROOT.glob("reports/*")} - {
            "README.md"
        }
    expect(page.locator(".legend dt[class]")).to_have_count(8)


def test_a_run_of_an_earlier_release_is_marked(page, harness, corpus):
    open_own(page, harness, corpus, load_run(WHOLE_RUN_OF_0_1_0))
    expect(page.locator("#score-table .badge")).to_contain_text(["outdated"])
    expect(page.locator("#score-table")).to_contain_text("at least")


@pytest.mark.parametrize("width", [1280, 375])
def test_every_usual_column_is_on_the_screen_under_a_name_of_its_own(page, width):
    page.set_viewport_size({"width": width, "height": 700})
    page.goto(f"{PUBLISHED}#row={PEER}")
    names = headings(page).all_inner_texts()
    assert len(set(names)) == len(names) == 10
    last = row(page, PEER).locator("td").last.bounding_box()
    assert last["x"] + last["width"] <= width
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_dark_mode(page):
    page.emulate_media(color_scheme="dark")
    page.goto(PUBLISHED)
    expect(page.locator("body")).to_have_css("background-color", "rgb(13, 17, 23)")


def test_filters_go_by_the_chosen_columns_alone(page, harness, corpus):
    def shim(name, *verdicts):
        ids = ("hipFree/a", "hipInit/a", "hipMalloc/a")
        return run_of(*map(result, ids, verdicts), name=name)

    runs = shim("a", "pass", "pass", "fail"), shim("b", "pass", "crash", "fail")
    open_own(page, harness, corpus, *runs, shim("c", "timeout", "pass", "pass"))
    shown = page.locator("tr.function button")
    page.get_by_label("Only where they differ").check()
    expect(shown).to_have_count(3)
    page.locator('#score-table input[value="c"]').uncheck()
    expect(headings(page)).to_have_text(["a", "b"])
    expect(shown).to_have_text(["hipInit"])
    page.get_by_label("Only where they differ").uncheck()
    tick_verdict(page, "stub")
    expect(page.locator("#count")).to_have_text("nothing matches")
    tick_verdict(page, "wrong")
    expect(shown).to_have_text(["hipInit", "hipMalloc"])


def test_the_whole_view_survives_a_reload_and_back(page):
    page.goto(PUBLISHED)
    page.locator("#score-table").get_by_label(f"Only {CHIPSTAR}", exact=True).click()
    page.get_by_label("Search").fill("hipMemcpyPeerAsync")
    page.locator("#workload").select_option("upcxx")
    tick_verdict(page, "stub")
    row(page, PEER).get_by_text("not supported").click()
    expect(page.locator("#detail-title")).to_have_text(PEER)
    for leave in (page.reload, lambda: (page.goto("about:blank"), page.go_back())):
        leave()
        expect(page.locator("#detail-title")).to_have_text(PEER)
        expect(headings(page)).to_have_text([CHIPSTAR])
        expect(page.locator("#search")).to_have_value("hipMemcpyPeerAsync")
        expect(page.locator("#count")).to_have_text("1 shown")
    page.go_back()
    expect(page.locator("#detail")).to_be_hidden()
    page.go_back()
    expect(page.locator("#verdict-count")).to_have_text("any")
    page.get_by_role("link", name="Legend").click()
    assert "workload=upcxx" in page.url


def test_a_cell_has_its_evidence_and_commands_for_its_back_end(page):
    page.goto(f"{PUBLISHED}#cell={PEER}&in={CHIPSTAR}")
    wanted = ["no peer access", "consensus", "as measured", "hipErrorNotSupported"]
    for text in [*wanted, "hipSuccess", "REQUIRE(hipMemcpyPeerAsync(", "(model-labelled)"]:
        expect(page.locator("#detail")).to_contain_text(text)
    page.get_by_role("button", name="Copy").first.click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    command = f"hip-conformance run --shim=chipstar --case={PEER}"
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == f"CHIP_BE=opencl CHIP_DEVICE_TYPE=cpu {command}"
    page.keyboard.press("Escape")
    expect(page).not_to_have_url(re.compile("cell="))


def test_a_function_lists_all_its_faults_and_the_cases_that_it_stops(page):
    page.goto(f"{PUBLISHED}#cell=hipGraphGetNodes&in={CHIPSTAR}")
    assert page.locator("dt:text-is('Faults') + dd a").count() > 1
    stopped = page.locator("dt:text-is('It stops') + dd")
    expect(stopped).to_contain_text("stopped by hipGraphGetNodes")
    stopped.locator("a").first.click()
    expect(page.locator("dt:text-is('Stopped by') + dd")).to_have_text("hipGraphGetNodes")


def test_a_workloads_blocker_stands_apart_and_leads_to_its_case(page):
    page.goto(f"{PUBLISHED}#columns={CHIPSTAR}")
    page.locator("#workload-table tr", has_text="Kokkos").get_by_text("will not run").click()
    blockers = page.locator("dt:text-is('What stops it') + dd")
    expect(blockers).to_contain_text("hipStreamGetDevice")
    expect(page.locator("dt:text-is('Risks') + dd li").first).to_be_hidden()
    assert "hipMemAdvise: undeclared" not in page.locator("#detail").text_content()
    blockers.locator("li", has_text="hipStreamGetDevice").locator("small a").first.click()
    expect(page.locator("#detail-title")).to_contain_text("hipStreamGetDevice/")


def test_each_column_has_its_triage_list(page):
    page.goto(PUBLISHED)
    expect(page.locator("#causes > details")).to_have_count(10)
    own = page.locator(f'#causes [data-column="{CHIPSTAR}"]')
    own.locator("summary").first.click()
    expect(own.locator("li").first).to_contain_text("a correct program goes wrong")
    count = int(re.search(r"(\d+) likely", own.locator("summary").first.inner_text())[1])
    expect(own.locator("li")).to_have_count(count)
    own.get_by_text("The other").click()
    own.get_by_role("link", name="A null argument gives hipErrorInvalidHandle").click()
    expect(page.locator("dt:text-is('May free') + dd")).to_contain_text("hipEventCreate")


@pytest.mark.parametrize(("column", "totals"), [(CHIPSTAR, slice(0, 2)), (NO_DEVICE, slice(2, 3))])
def test_the_areas_add_up_to_the_scoreboard(page, column, totals):
    page.goto(f"{PUBLISHED}#columns={column}")
    board = page.locator(f'#score-table tr:has(input[value="{column}"]) td').all_inner_texts()
    areas = page.locator("tr.area td").all_inner_texts()
    counts = [text for text in areas if "/" in text and ("link" in text) == (column != CHIPSTAR)]
    expected = sum(int(re.search(r"\d+", text)[0]) for text in board[totals])
    assert sum(int(text.split("/")[0]) for text in counts) == expected


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("hipGetErrorName spelling", "hipGetErrorName"),
        ("hipErrorStreamCaptureInvalidated hipStreamWait", "hipStreamWaitEvent"),
        ("hipErrorOutOfMemory", "hipMalloc"),
        ("virtual", "hipMemMap"),
        ("upcxx", "hipMemcpyPeerAsync"),
        ("UPC++", "hipMemcpyPeerAsync"),
    ],
)
def test_search_finds_claims_codes_areas_and_workloads(page, words, found):
    page.goto(PUBLISHED)
    page.get_by_label("Search").fill(words)
    expect(row(page, found)).to_be_visible()
    expect(row(page, "__popc")).to_have_count(0)


def test_the_vendors_differences_and_the_accuracy_are_on_the_page(page):
    page.goto(f"{PUBLISHED}#columns={CUDA}")
    page.get_by_role("link", name="Where the vendors differ").click()
    expect(page.locator("#difference-table")).to_contain_text("cudaErrorMemoryAllocation")
    page.get_by_role("link", name="Accuracy", exact=True).click()
    expect(page.locator("#accuracy-table thead th")).to_have_text(["Case", CUDA])
    page.locator("#accuracy-table td a").first.click()
    expect(page.locator("#detail")).to_contain_text("Worst error")


def test_a_case_that_no_real_shim_passed_is_marked(page):
    page.goto(f"{PUBLISHED}#row=hipLibraryGetGlobal")
    expect(row(page, "hipLibraryGetGlobal/finds-the-variable")).to_contain_text("unconfirmed")
    page.goto(f"{PUBLISHED}#row={PEER}")
    expect(row(page, PEER)).to_be_in_viewport()
    expect(row(page, PEER)).not_to_contain_text("unconfirmed")


def test_the_keyboard_reaches_a_cell_and_returns_to_it(page):
    page.goto(f"{PUBLISHED}#row=area:peer")
    for key in ("Enter", "Enter", "Tab", "Tab", "Enter", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#detail-title")).to_contain_text("hipDeviceCanAccessPeer")
    page.keyboard.press("Escape")
    expect(row(page, "hipDeviceCanAccessPeer").locator("td a").first).to_be_focused()


@pytest.mark.exhaustive
def test_focus_is_never_under_the_fixed_heading_or_first_column(page):
    page.set_viewport_size({"width": 800, "height": 400})
    page.goto(f"{PUBLISHED}#row={PEER}")
    is_on_top = """() => {
      const { x, y, height } = document.activeElement.getClientRects()[0];
      return document.activeElement.contains(document.elementFromPoint(x + 2, y + height / 2));
    }"""
    for _ in range(90):
        page.keyboard.press("Shift+Tab")
        assert page.evaluate(is_on_top)


@pytest.mark.exhaustive
def test_thirty_runs_open_with_ten_and_can_all_be_shown(page, harness, corpus):
    runs = [run_of(result("hipFree/a"), name=f"shim {number}") for number in range(30)]
    open_own(page, harness, corpus, *runs)
    expect(headings(page)).to_have_count(10)
    page.locator("#column-choice summary").click()
    page.get_by_role("button", name="all", exact=True).click()
    expect(headings(page)).to_have_count(30)


def test_a_strangers_text_stays_text(page, harness, corpus):
    fault = result(f"{HOSTILE}/x", "fail", got=HOSTILE, claim=HOSTILE, output=HOSTILE, area=HOSTILE)
    open_own(page, harness, corpus, run_of(fault, name=HOSTILE))
    tick_verdict(page, "wrong")
    page.locator("tr.case").get_by_text("wrong result").click()
    expect(page.locator("#detail")).to_contain_text('<img src=x onerror="alert(1)">')
    expect(page.locator("img")).to_have_count(0)


@in_both_if_there_is_time
def test_the_scoreboard_splits_each_total(page):
    page.goto(PUBLISHED)
    runtime = page.locator(f'#score-table tr:has(input[value="{CHIPSTAR}"]) td').first
    working, total, conforming = map(int, re.findall(r"\d+", runtime.inner_text())[:3])
    titles = [part.get_attribute("title") for part in runtime.locator(".bar span").all()]
    counts = [int(title.rpartition(" ")[2]) for title in titles]
    assert (len(counts), sum(counts)) == (7, total)
    assert (counts[0], counts[0] + counts[1]) == (conforming, working)


@in_both_if_there_is_time
def test_a_reader_can_leave_misuse_out(page):
    page.goto(f"{PUBLISHED}#columns={CHIPSTAR}&q=hipMemcpy2D&row=hipMemcpy2D")
    expect(row(page, "hipMemcpy2D")).to_contain_text("works, but")
    expect(row(page, "hipMemcpy2D/given/null-dst")).to_contain_text("misuse")
    page.get_by_label("Only what a correct program meets").check()
    expect(row(page, "hipMemcpy2D/given/zero-width")).to_be_visible()
    expect(row(page, "hipMemcpy2D/given/null-dst")).to_have_count(0)


@in_both_if_there_is_time
def test_better_and_worse_are_those_of_diff(page, harness):
    earlier, later = CHIPSTAR, CUDA
    harness.command("report", earlier, later, "--out=site")
    page.goto((harness.folder / "site/index.html").as_uri())
    page.locator("#was").select_option(earlier)
    page.locator("#is").select_option(later)
    expect(page.locator("#better")).to_contain_text("hipMemcpyPeer")
    said = harness.command("diff", earlier, later).stdout
    moves = [
        f"{count} {words}" for words, count in re.findall(r"Functions that (.*) \((\d+)", said)
    ]
    expect(page.locator("#moves summary")).to_have_text(moves)


@in_both_if_there_is_time
def test_every_difference_shows_and_is_counted(page):
    page.goto(f"{PUBLISHED}#columns={INTEL},{CHIPSTAR}&differ=1")
    expect(row(page, "printf")).to_contain_text(re.compile(r"[1-9]\d* of \d+ cases differ"))
    for one in page.locator("tr.function").all():
        first, second = one.locator("td").all_inner_texts()
        assert first != second or not re.search(r"\b0 of \d+ cases? differ", one.inner_text())


@in_both_if_there_is_time
def test_a_cell_says_what_is_wrong(page):
    page.goto(f"{PUBLISHED}#columns={CUDA}&row=atomicAdd")
    expect(row(page, "atomicAdd")).to_contain_text("1 of 6 overloads not in the headers")
    page.goto(f"{PUBLISHED}#columns=rocm-7.2.4-emulated&row=hipMemsetD2D16")
    expect(row(page, "hipMemsetD2D16")).to_contain_text("traced to the shim")
    page.goto(f"{PUBLISHED}#cell=hipMalloc&in={CHIPSTAR}")
    faults = page.locator("dt:text-is('Faults') + dd")
    expect(faults).to_contain_text("does not hold")
    expect(faults).not_to_contain_text("at index")


@in_both_browsers
def test_on_a_phone_a_count_of_links_keeps_its_label(page):
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto(f"{PUBLISHED}#columns={CUDA},{CHIPSTAR},{NO_DEVICE}")
    label = row(page, "area:memory").get_by_text("link", exact=True)
    assert label.bounding_box()["width"] > 10


@in_both_if_there_is_time
def test_an_exact_name_is_the_first_that_a_search_shows(page):
    page.goto(f"{PUBLISHED}#q=hipMalloc")
    expect(page.locator("tr.function button").first).to_have_text("hipMalloc")


@in_both_browsers
def test_a_link_opens_what_it_names_or_says_that_it_cannot(page):
    page.goto(f"{PUBLISHED}#accuracy")
    expect(page.locator("#accuracy-table td.wrong").first).to_contain_text("✗")
    expect(page.locator("#accuracy")).to_contain_text("A dot stands where")
    page.goto(f"{PUBLISHED}#differences")
    expect(page.locator("#difference-table")).to_be_visible()
    expect(page.locator("#notice")).to_be_hidden()
    page.goto(f"{PUBLISHED}#cell=hipNone/a&in=nowhere")
    expect(page.locator("#notice")).to_contain_text(
        "column “nowhere”, case or function “hipNone/a”"
    )


@in_both_browsers
def test_a_closed_cell_keeps_its_row_and_back_does_not_open_it(page):
    page.goto(f"{PUBLISHED}#q=peer")
    page.goto(f"{PUBLISHED}#cell={PEER}&in={CHIPSTAR}")
    page.get_by_role("button", name="Close").click()
    expect(row(page, PEER)).to_be_in_viewport()
    row(page, PEER).locator("td a").first.click()
    page.locator("dt:text-is('Its other cases') + dd a").click()
    page.get_by_role("button", name="Close").click()
    expect(page).not_to_have_url(re.compile("cell="))
    page.evaluate("history.back()")
    expect(page.locator("#search")).to_have_value("peer")
    expect(page.locator("#detail")).to_be_hidden()


@in_both_if_there_is_time
def test_ticking_a_column_leaves_open_rows_open(page):
    page.goto(PUBLISHED)
    row(page, "area:peer").get_by_role("button").click()
    row(page, "hipMemcpyPeerAsync").get_by_role("button").click()
    page.locator(f'#score-table input[value="{CUDA}"]').uncheck()
    expect(headings(page)).to_have_count(9)
    expect(row(page, PEER)).to_be_visible()
