"""What the page and a report draw, held against the daemon's replies."""

import re

import pytest
from selenium.webdriver.common.keys import Keys

from harness import wait_until

MARKUP = "</script><!--<img src=x onerror=\"document.title='run'\">'"


def test_scaling_is_drawn_with_its_bands_beside_the_ideal(daemon, page, sweeps):
    page.click("a", f"stencil #{sweeps[0]}")
    results = daemon.results(sweeps[0])
    page.wait(".finding", results["finding"])
    series = [entry for entry in results["configurations"] if entry["parameters"]["size"] == 10]
    for index, figure, ideal in ((0, "speedup", [1, 2, 4]), (1, "efficiency", [1, 1, 1])):
        lines = page.chart("scaling", index)
        assert lines["size=10"] == [[entry["scale"], entry[figure]["value"]] for entry in series]
        assert list(dict(lines["Ideal"]).values()) == pytest.approx(ideal)
    band = page.run("return document.querySelector('chart-box').chart.data.datasets.slice(1, 3).map((s) => s.data[2].y)")
    assert band == [series[2]["speedup"]["low"], series[2]["speedup"]["high"]]

    assert page.texts(".heat a") == ["9.04", "5.02", "3.01", "18.07", "10.04", "6.02"]
    page.click(".heat a", "3.01")
    page.wait("[data-block=distribution]", "ranks=4,size=10: median 3.01")
    assert page.chart("distribution", 1)["Runs"] == series[2]["metrics"]["solve"]["histogram"]["counts"]
    assert [len(page.chart("distribution")[label]) for label in ("Run", "Outlier")] == [8, 1]
    page.choose("metric", "max_rss")
    page.wait("[data-block=configurations] td", "MiB")


def test_an_outlier_opens_its_output_and_can_be_excluded(daemon, page, sweeps):
    [outlier] = daemon.get(f"/v1/campaigns/{sweeps[0]}/outliers")["outliers"]
    page.go(f"/campaigns/{sweeps[0]}")
    points = page.chart("order")
    assert points["Outlier"] == [[outlier["run"], pytest.approx(outlier["deviation"], abs=1e-6)]]
    assert sum(map(len, points.values())) == 54
    page.click_point("order", "Outlier")
    page.wait("dialog pre", "repetition 5 on 4 ranks")
    page.wait("dialog pre", "./model 4 10 5")
    page.wait("dialog dd", outlier["nodes"][0])

    page.load(page.driver.current_url)
    page.click("dialog button", "Exclude")
    page.type("[name=reason]", MARKUP, Keys.ENTER)
    page.wait("[data-block=order] td", MARKUP)
    assert "Outlier" not in page.chart("order")
    page.click("dialog button", "Include again")
    page.wait("[data-block=order] h3", "1 outlier")
    page.press(Keys.ESCAPE)
    wait_until(lambda: "run=" not in page.driver.current_url and not page.texts("dialog"), "the run to close")


def test_among_very_many_runs_one_can_still_be_clicked(daemon, page):
    campaign = daemon.submit({"command": "echo v=$(( {{repetition}} == 700 ? 1015 : 1000 + {{repetition}} % 10 ))",
                              "repetitions": 1001, "metrics": {"v": {"pattern": r"v=(\d+)"}}, "primary": "v"}, "--wait")
    page.go(f"/campaigns/{campaign}")
    assert len(page.chart("order")["Run"]) == 1001
    page.click_point("order", "Run")
    page.wait("dialog pre", "v=1015")


def test_two_campaigns_are_compared_and_make_a_history(daemon, page, sweeps):
    base, new = sweeps
    page.go(f"/campaigns/{new}")
    page.click("main a", "Compare")
    page.wait(".finding", daemon.get(f"/v1/campaigns/{new}/comparison?base={base}")["finding"])
    assert page.texts("td .badge") == ["slower"] * 6
    assert "+20.0%" in page.texts("tbody tr")[0] and "SLOWNESS" in page.texts("tbody tr")[0]
    page.choose("base", str(new))
    page.wait("h2", "cannot be compared")
    assert all("400" in complaint for complaint in page.complaints())

    page.click("nav a", "History")
    page.click("td a", "stencil")
    lines = page.chart("history")
    assert lines["ranks=1,size=10"] == [[0, pytest.approx(9.036)], [1, pytest.approx(9.036 * 1.2)]]


def test_a_comparison_and_a_history_show_failures_and_a_rise_from_zero(daemon, page):
    definition = {"name": "retries", "metrics": {"count": r"(\S+)"}, "primary": "count", "repetitions": 7}
    base = daemon.complete(definition | {"command": "echo 0"})["id"]
    new = daemon.complete(definition | {"command": "mkdir tried-{{repetition}} && exit 1; echo 5"})["id"]
    page.go(f"/compare?base={base}&new={new}")
    page.wait("tbody tr", "0 → 7")
    assert all(part in page.texts("tbody tr")[0] for part in ("+5.00", "slower", "failed-runs"))
    page.go("/experiments/retries")
    page.wait("[data-block=history] tbody tr", "7 of its 14 runs failed")
    assert all(part in page.texts("tbody tr")[0] for part in ("+5.00", "slower", "failed-runs"))


def widths(page):
    return dict(page.run("return [...document.querySelectorAll('.flames button')]"
                         ".map((frame) => [frame.textContent, parseFloat(frame.style.width)])"))


def test_the_flame_graph_zooms_by_mouse_and_by_keyboard(page, profiled):
    page.go(f"/campaigns/{profiled}/profile")
    page.wait("[data-block=functions] code", "<b>hot</script>")
    page.wait("h2", "Functions that lose efficiency")
    assert len(page.chart("categories")["program"]) == 2
    assert widths(page)["serial"] < widths(page)["solve"] < 100
    page.click(".flames button", "solve")
    page.wait(".flames [aria-current]", "solve")
    assert widths(page)["solve"] == 100 and "serial" not in widths(page)
    page.press(Keys.ARROW_DOWN)
    page.press(Keys.ENTER)
    page.wait(".flames [aria-current]", "<b>hot</script>")
    page.driver.back()
    page.wait(".flames [aria-current]", "solve")
    page.press(Keys.ESCAPE)
    page.wait(".flames button", "serial")
    page.press("/")
    page.press("serial")
    assert page.texts(".flames button:not(.dim)") == ["serial"]


def test_every_view_fits_a_narrow_window_in_both_themes(page, sweeps, profiled):
    page.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                                {"width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": False})
    campaign = f"/campaigns/{sweeps[0]}"
    backgrounds = set()
    for fragment, block in ((campaign, "heat"), (f"{campaign}/runs", "runs"), (f"{campaign}/details", "method"),
                            (f"/campaigns/{profiled}/profile", "flame"), ("/compare", "comparison"),
                            ("/experiments/stencil", "history"), ("/submit", "submission"), ("/", "campaigns")):
        page.go(fragment)
        page.wait(f"[data-block={block}]")
        page.click(".theme")
        backgrounds.add(page.run("return getComputedStyle(document.body).backgroundColor"))
        assert page.run("return document.documentElement.scrollWidth") <= 360, fragment
    page.driver.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    assert len(backgrounds) == 2


def test_a_stop_and_failures_are_shown_with_their_own_output(daemon, page):
    stopped = daemon.submit({"name": "typo", "command": "echo '<b>Loop</b> 1'", "metrics": {"v": r"Lop (\S+)"}},
                            "--wait", status=1)
    page.go(f"/campaigns/{stopped}")
    assert f"campaignctl reread {stopped} --set" in page.wait(".notice pre", "| <b>Loop</b> 1").text
    failed = daemon.submit({"name": "causes", "command": "echo {{x}} >&2; exit 1",
                            "parameters": {"x": ["mesh", "memory", "pid1", "pid2", "pid3", "pid4"]}}, "--wait", status=1)
    page.go(f"/campaigns/{failed}")
    page.wait(".failure", "Likewise, with other numbers in the output: x=pid2 and 2 more")
    assert page.texts(".failure b") == ["x=mesh", "x=memory", "x=pid1"]
    assert page.texts(".failure pre") == ["mesh", "memory", "pid1"]


def test_users_text_stays_text_in_the_page_and_the_report(daemon, page):
    daemon.script("noisy", r"""printf '%s\n\033[31mred \377\n' "$1" | tee /dev/stderr; [[ $1 == *'<'* ]] && exit 3; echo v=0""")
    values = [MARKUP, "=1+1\n\u202eb"]
    campaign = daemon.submit({"name": "text", "description": MARKUP, "command": ["./noisy", "{{x}}"], "repetitions": 2,
                              "parameters": {"x": values}, "primary": "v",
                              "metrics": {"v": {"pattern": r"v=(\d)", "unit": "<i>"}}}, "--wait", status=1)
    daemon.ctl("report", campaign, "-o", "text.html")
    page.go(f"/campaigns/{campaign}")
    page.click(".failure a")
    assert page.wait("dialog pre", "red").get_attribute("textContent") == f"{MARKUP}\n␛[31mred \ufffd\n"
    for url in (page.driver.current_url, (daemon.home / "text.html").as_uri()):
        page.load(url)
        page.wait(".failure pre", f"{MARKUP}\n␛[31mred \ufffd")
        page.wait("[data-block=configurations] td", "<i>")
        page.wait("[data-block=configurations] td", "=1+1")
        assert page.driver.title.startswith(f"text #{campaign}")
        assert not page.texts("main img, dialog img") and "\u202e" not in page.texts("main")[0]


def test_a_report_opens_from_a_file_with_the_daemon_stopped(daemon, page, sweeps, profiled):
    page.go(f"/campaigns/{sweeps[0]}")
    drawn = page.chart("scaling"), page.chart("order")
    page.click("button", "Save report")
    saved = page.downloads / f"stencil-{sweeps[0]}.html"
    wait_until(saved.exists, "the download")
    daemon.ctl("report", profiled, "-o", "spin.html")
    [job] = daemon.jobs(profiled)
    page.driver.get("about:blank")
    daemon.stop()
    try:
        page.load(saved.as_uri())
        assert (page.chart("scaling"), page.chart("order")) == drawn
        page.wait("[data-block=method]", "never dropped")
        page.wait("[data-block=provenance] pre", "./model {{ranks}}")
        page.load((daemon.home / "spin.html").as_uri())
        page.wait("[data-block=provenance]", job["programs"][0]["sha256"])
        page.click(".flames button", "<b>hot</script>")
        page.wait(".flames [aria-current]", "<b>hot</script>")
        assert page.run("return performance.getEntriesByType('resource').length") == 0
    finally:
        daemon.start()


def test_without_chart_js_the_rest_is_drawn_and_says_what_is_missing(daemon, page, sweeps):
    html, count = re.subn(r"/\*!\s+\* Chart\.js v.*?(?=</script>)", "", daemon.ctl("report", sweeps[0]).stdout, 1, re.S)
    assert count == 1
    page.load((daemon.home / daemon.write(html, "bare.html")).as_uri())
    page.wait("[data-block=scaling] .notice", "built without Chart.js")
    assert len(page.texts(".heat a")) == 6 and not page.texts("canvas")


def test_races_are_listed_in_order_of_rank_with_what_mattered(daemon, page):
    campaign = daemon.submit({"command": "echo v=$(({{size}} * (10 - {{k}}))).0{{repetition}}", "repetitions": 1,
                              "parameters": {"k": [1, 5], "size": [10, 20]}, "metrics": {"v": r"v=(\S+)"}, "primary": "v",
                              "goal": {"kind": "best", "per": ["size"]}}, "--wait")
    page.go(f"/campaigns/{campaign}")
    page.wait("[data-block=races] p", "k=5,size=20 won the race for size=20")
    page.wait("[data-block=races] p", "What moves v for size=10: k by 80% (best at k=5).")
    names = page.texts("[data-block=configurations] tbody a")
    assert names == ["k=5,size=10", "k=1,size=10", "k=5,size=20", "k=1,size=20"]
