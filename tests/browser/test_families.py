"""A family's table on the page and in a report."""

import pytest


@pytest.fixture(scope="module")
def timers(daemon):
    """Of 40 timers only the last two lose time, three parts and one."""
    daemon.script("timers", """
        for i in $(seq 38); do echo "timer part$i $((8 / $1)).000"; done
        echo "timer io $((8 / $1 + ($1 > 1) * 10)).000"; echo "timer <b>halo $((($1 > 1) * 30)).000"
        echo "wall $((39 * 8 / $1 + ($1 > 1) * 40)).000" """)
    return daemon.submit({"name": "timers", "command": "./timers {{threads}}", "oversubscribe": True,
                          "parameters": {"threads": [1, 2]}, "repetitions": 1, "primary": "wall",
                          "metrics": {"wall": {"pattern": r"wall (\S+)", "unit": "s"},
                                      "timer": {"pattern": r"timer (?<name>\S+) (?<value>\S+)", "unit": "s"}}},
                         "--wait")


def test_a_family_is_a_table_that_leads_to_its_members(daemon, page, timers):
    page.go(f"/campaigns/{timers}")
    page.wait(".finding", "timer.<b>halo lost most, 75%")
    assert page.texts("[data-block=families] th") == ["Member", "threads=1", "threads=2", "Speed-up", "Share of loss"]
    assert page.texts("[data-block=families] td:last-child")[:3] == ["75%", "25%", "0%"]
    assert len(page.texts("[data-block=families] tbody tr")) == 30
    assert page.texts("[name=metric] option") == ["time", "cpu_time", "max_rss", "wall", "timer"]

    page.click("[data-block=families] a", "Show 10 more members")
    page.wait("[data-block=families] td", "part38")
    assert not page.texts("[data-block=configurations] td")
    page.click("[data-block=families] a", "part38")
    page.wait(".finding", "the speed-up in timer.part38 is 2,")
    assert page.chart("scaling")["Measured"] == [[1, 1], [2, 2]]
    page.go(f"/campaigns/{timers}?run=1")
    page.wait("dialog summary", "timer: 40 members")


def test_a_report_has_the_table_and_no_column_for_each_member(daemon, page, timers):
    daemon.ctl("report", timers, "-o", "timers.html")
    page.load((daemon.home / "timers.html").as_uri())
    page.wait("[data-block=families] td", "<b>halo")
    page.wait("[data-block=families] code", f"campaignctl results {timers} --metric timer")
    assert page.texts("[data-block=metrics] th") == ["Configuration", "time", "cpu_time", "max_rss"]
