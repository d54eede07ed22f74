"""The figures' numbers, against counts made another way."""

from itertools import combinations

import numpy as np
import polars as pl
import pytest

import punnet as pn
from punnet.api.result import Result
from punnet.report.figures.placing import place
from tests.support import spelled

plot = Result.plot


def test_a_rules_table_has_the_counts_and_what_independence_expects():
    rules = pn.rules(spelled(pq=30, p=10, q=20, r=40), min_count=1, min_confidence=0.7)
    figure = plot(rules, "contingency")
    assert (figure.layout.yaxis.ticktext, figure.layout.xaxis.ticktext) == (
        ("with p", "without p"),
        ("with q", "without q"),
    )
    cells = [[(30, 20), (10, 20)], [(20, 30), (40, 30)]]
    assert [list(row) for row in figure.data[0].text] == [
        [f"<b>{seen}</b><br>expected<br>{expected}" for seen, expected in row] for row in cells
    ]


def test_a_triples_table_is_that_of_the_verb_contingency():
    baskets = spelled(pqr=40, p=40, q=40, r=40)
    found = pn.dependencies(baskets, control="none")
    texts = plot(found, "contingency").data[0].text
    assert texts == plot(pn.contingency(baskets, ["p", "q", "r"])).data[0].text
    assert list(texts[0]) == ["<b>40</b><br>expected<br>20", "<b>0</b><br>expected<br>20"]


def test_the_heat_map_puts_groups_side_by_side_and_colours_by_lift():
    figure = plot(pn.dependencies(spelled(ace=50, bdf=50, g=100), control="none"), "heatmap")
    order = "".join(figure.layout.xaxis.ticktext)
    for group in ("ace", "bdf"):
        assert np.ptp([order.index(item) for item in group]) == 2
    assert figure.data[0].z[order.index("a")][order.index("c")] == 2
    assert figure.data[0].z[order.index("a")][order.index("g")] < 0


def test_the_scatter_has_every_rule(shop):
    rules = pn.rules(shop)
    points = plot(rules).data[0]
    assert sorted(points.y) == pytest.approx(sorted(rules.to_polars()["confidence"]), abs=1e-4)
    assert sorted(points.x) == pytest.approx(sorted(rules.to_polars()["support"]), rel=1e-3)


def test_a_network_of_a_dense_result_stays_small_and_no_names_overlap(shop):
    boxes = plot(pn.rules(shop, min_count=20, min_confidence=0, max_size=2), "network").layout.annotations
    assert 20 <= len({(box.x, box.y) for box in boxes}) == len(boxes) <= 26


def test_no_line_of_a_clique_passes_through_a_name():
    spots = place(np.array(list(combinations(range(4), 2))), 3, 3)
    for a, b, c in combinations(spots, 3):
        assert (b - a)[0] * (c - a)[1] != (b - a)[1] * (c - a)[0]


@pytest.mark.parametrize(("period", "every", "n_points"), [("month", "1mo", 12), ("day", "7d", 53)])
def test_a_course_is_the_confidence_in_each_period(lines, period, every, n_points):
    stream = pn.Stream(basket="basket", item="item", time="date", period=period).update(lines)
    rules = pn.rules(
        stream, min_count=20, min_confidence=0, max_size=2, antecedent="pasta sauce", consequent="spaghetti"
    )
    course = plot(rules, "course", stream=stream).data
    baskets = lines.group_by("basket").agg(
        pl.col("date").first(),
        given=(pl.col("item") == "pasta sauce").any(),
        follows=(pl.col("item") == "spaghetti").any(),
    )
    by_period = (
        baskets.sort("date")
        .group_by_dynamic("date", every=every, start_by="datapoint")
        .agg(confidence=pl.col("follows").filter("given").mean(), overall=pl.col("follows").mean())
    )
    assert len(course[0].x) == n_points
    assert list(course[0].x) == by_period["date"].dt.strftime("%Y-%m-%d").to_list()
    assert list(course[0].y) == pytest.approx(by_period["confidence"].to_list(), abs=1e-4)
    assert list(course[1].y) == pytest.approx(by_period["overall"].to_list(), abs=1e-4)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kind": "pie"}, "network"),
        ({"kind": "scatter"}, "no scatter to plot. `kind` may be network, heatmap or contingency"),
        ({"kind": "course"}, "needs `stream`"),
        ({"row": 99}, "`row` counts from 0"),
        ({"stream": "orders.csv"}, "`stream` must be"),
    ],
)
def test_a_figure_that_cannot_be_drawn_is_refused(options, message):
    with pytest.raises(pn.PunnetError, match=message):
        plot(pn.dependencies(spelled(pq=50, r=50), control="none"), **options)


def test_another_stream_is_refused(stream):
    with pytest.raises(pn.PunnetError, match="the stream that this result came from"):
        plot(pn.dependencies(spelled(pq=50, r=50), control="none"), "course", stream=stream)
