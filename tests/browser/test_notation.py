"""The page, a report and the terminal write the same digits for the same figures."""

import json
import re
from pathlib import Path

import pytest

VECTORS = json.loads((Path(__file__).parents[1] / "unit" / "notation-vectors.json").read_text())
WRITE_VECTORS = """
    const vectors = arguments[0], estimate = ([value, low, high]) => ({value, low, high});
    const columns = (key, choose) => vectors[key].map((column) => {
      const notation = choose(column.rows.map(estimate), column.unit);
      const cell = (row) => element('td', null, estimateText(notation, estimate(row))).textContent;
      return {...column, rows: column.rows.map((row) => [...row.slice(0, 3), cell(row)])};
    });
    const labels = (key, format) => vectors[key].map(([value]) => [value, format(value)]);
    return {
      columns: columns('columns', notationFor),
      runs: columns('runs', notationForRuns),
      speedups: columns('speedups', (all) => notationForRatios(all, {...RATIO, unit: ''})),
      changes: vectors.changes.map((row) => [...row.slice(0, 3), percentChange(estimate(row)).join(' ').trim()]),
      percents: labels('percents', percent),
      core_hours: labels('core_hours', coreHours),
      durations: labels('durations', duration),
    };"""
FIGURE = r"[-+]?\d[\d.e]*(?: [mun]?s\b|[x%])?"


def in_ascii(text):
    return text.translate(str.maketrans("µ−×\u00a0", "u-x "))


def drawn_rows(page, block):
    """By name, the figures in each row of the block's table."""
    page.wait(f"[data-block={block}] tbody tr")
    rows = page.run("""
        return [...document.querySelectorAll(`[data-block=${arguments[0]}] tbody tr`)].map((row) =>
          [row.querySelector('.name').textContent, [...row.querySelectorAll('.number')].map((td) => td.textContent)])
        """, block)
    return {name: re.findall(FIGURE, in_ascii("  ".join(cells))) for name, cells in rows}


def printed_rows(done):
    rows = [line.split(maxsplit=1) for line in done.stdout.splitlines() if re.match(r"ranks=\S+  ", line)]
    return {name: re.findall(FIGURE, re.sub(r"\d+/\d+|\d+ outliers?", "", rest)) for name, rest in rows}


def views_of(daemon, page, campaign):
    """Shows it on the page, and then as a report."""
    daemon.ctl("report", campaign, "-o", "notation.html")
    page.go(f"/campaigns/{campaign}")
    yield
    page.load((daemon.home / "notation.html").as_uri())
    yield


def test_the_shared_vectors_are_written_as_they_stand(daemon, page, sweeps):
    for _ in views_of(daemon, page, sweeps[0]):
        written = json.dumps(page.run(WRITE_VECTORS, VECTORS), ensure_ascii=False)
        assert json.loads(in_ascii(written)) == VECTORS


@pytest.mark.parametrize("sizes", [[12.5], [1.25e-5, 0.0625], [1250000000]])
def test_results_have_the_same_figures_everywhere(daemon, page, sizes):
    daemon.script("timer", """awk "BEGIN { print $1 * (0.1 + 0.9 / $2) * (1 + $3 / 4000) }" """)
    campaign = daemon.submit({
        "name": "notation", "command": "./timer {{size}} {{ranks}} {{repetition}}", "launcher": "none",
        "oversubscribe": True, "parameters": {"ranks": [1, 2, 4], "size": sizes}, "repetitions": 7,
        "metrics": {"solve": {"pattern": r"(\S+)", "unit": "s"}}, "primary": "solve"}, "--wait")
    printed = printed_rows(daemon.ctl("results", campaign))
    assert len(printed) == 3 * len(sizes) and max(map(len, printed.values())) >= 10
    used = re.search(r"(\S+) used", daemon.ctl("status", campaign).stdout)[1]
    for _ in views_of(daemon, page, campaign):
        assert drawn_rows(page, "configurations") == printed
        assert len(sizes) == 1 or in_ascii(page.texts(".heat a")[0]) == "12.5 us"
        assert used in page.texts(".summary dd")


def test_a_comparison_has_the_same_figures_everywhere(daemon, page, sweeps):
    page.go(f"/compare?base={sweeps[0]}&new={sweeps[1]}")
    printed = printed_rows(daemon.ctl("compare", *sweeps))
    assert len(printed) == 6 and drawn_rows(page, "comparison") == printed
