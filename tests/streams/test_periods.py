from collections import Counter
from datetime import UTC, date, datetime, timedelta
from random import Random

import polars as pl
import pytest

import punnet as pn
from punnet.streaming import periods, tally
from tests.streams.naive import ROOT, contents, random_baskets

START = datetime(1969, 11, 20)


@pytest.mark.parametrize("period", periods.PERIODS)
def test_periods_follow_the_calendar(period):
    times = pl.Series([START + timedelta(minutes=9973 * step) for step in range(300)])
    every = {"hour": "1h", "day": "1d", "week": "1w", "month": "1mo", "quarter": "1q", "year": "1y"}[period]
    numbers = periods.numbers_of(times, period).tolist()
    assert [periods.start_of(number, period) for number in numbers] == times.dt.truncate(every).to_list()
    assert numbers == [periods.number_of(time.replace(tzinfo=UTC), period, "since") for time in times]


def dated_baskets(seed):
    random = Random(seed)
    baskets = list(filter(None, random_baskets(random, list("abcde"), 300, 4)))
    days = [date(2024, 1, 1) + timedelta(random.randrange(70)) for _ in baskets]
    return pl.DataFrame({"item": baskets, "day": days})


@pytest.mark.parametrize("least_narrow", [0, 10**9])
def test_a_range_takes_whole_periods_and_late_rows_go_to_their_own(monkeypatch, least_narrow):
    monkeypatch.setattr(tally, "_LEAST_NARROW_ENTRIES", least_narrow)
    frame, stream = dated_baskets(0), pn.Stream(time="day", period="week")
    for part in frame.iter_slices(50):
        stream.update(part)
    for since, until, first, last in [
        ("2024-01-10", date(2024, 1, 22), date(2024, 1, 8), date(2024, 1, 28)),
        (None, "2024-01", date.min, date(2024, 2, 4)),
        ("2024-03", None, date(2024, 2, 26), date.max),
    ]:
        expected = frame.filter(pl.col("day").is_between(first, last))["item"].to_list()
        assert contents(stream, since=since, until=until)[ROOT] == Counter(map(frozenset, expected))
    summary = pn.itemsets(stream, since="2024-01-10", until="2024-01-22", min_count=1).summary
    assert any("takes 3 weeks, 2024-01-08 to 2024-01-28" in sentence for sentence in summary)
    assert len(pn.rules(stream, since="2030", min_count=1)) == 0


@pytest.mark.parametrize("seed", range(3))
def test_keep_periods_keeps_the_latest_whatever_the_order(seed):
    frame = dated_baskets(seed)
    streams = [pn.Stream(time="day", period="week", keep_periods=3) for _ in range(2)]
    for number, part in enumerate(frame.iter_slices(7)):
        streams[number % 2] = pn.Stream.from_bytes(streams[number % 2].update(part).to_bytes())
    kept = frame.filter(pl.col("day") >= date(2024, 2, 19))["item"].to_list()
    total = streams[0].merge(streams[1])
    assert contents(total)[ROOT] == Counter(map(frozenset, kept))
    assert f"(`keep_periods`): {frame.height - len(kept)} baskets." in " ".join(total.summary)


def test_a_mistyped_year_costs_one_period():
    stream = pn.Stream(period="day", keep_periods=3)
    for day in ("2024-01-01", "2024-01-02", "2024-01-03", "2204-01-04"):
        stream.add(["a"], time=day)
    assert stream.n_baskets == 3


def test_baskets_with_no_time_are_in_no_range():
    frame = pl.DataFrame({"item": [["a"], ["b"]], "day": [date(2024, 1, 1), None]})
    stream = pn.Stream(time="day", period="day").update(frame)
    assert contents(stream)[ROOT] == {frozenset("a"): 1, frozenset("b"): 1}
    assert contents(stream, until="2025")[ROOT] == {frozenset("a"): 1}
    assert "With no time, and so in no day: 1 basket." in stream.summary


@pytest.mark.parametrize("threshold", [{"min_support": 0.1}, {"min_count": 20}])
def test_a_rule_shows_in_how_many_periods_it_held(threshold):
    frame = dated_baskets(4)
    stream = pn.Stream(time="day", period="week").update(frame)
    rules = pn.rules(stream, min_confidence=0.4, max_consequent_size=0, **threshold).to_polars()
    weeks = frame.with_columns(pl.col("day").dt.truncate("1w")).partition_by("day")
    support = threshold.get("min_support", 20 / frame.height)
    assert rules["periods_held"].n_unique() > 2
    for left, right, *found in rules.select("antecedent", "consequent", "n_periods", "periods_held").rows():
        held = 0
        for week in weeks:
            premises = [basket for basket in week["item"].to_list() if set(left) <= set(basket)]
            count = sum(set(right) <= set(basket) for basket in premises)
            held += count / week.height >= support and count / len(premises) >= 0.4
        assert found == [len(weeks), held]


@pytest.mark.parametrize("scope", [{"since": "3/4/24"}, {"until": "2024-13"}, {"since": "2025", "until": "2024"}])
def test_a_bad_range_is_explained(scope):
    with pytest.raises(pn.PunnetError, match=f"`{next(iter(scope))}`"):
        pn.rules(pn.Stream(period="day"), **scope)


def seasonal_lines():
    """Sledges sell in January and fans in July, so only the month keeps them apart. One basket has no date."""
    random, days = Random(0), [date(2024, month, day) for month in (1, 7) for day in (3, 20)]
    rows = [(["tea"], None)]
    for day in days * 150:
        of_season = ["sledge" if day.month == 1 else "fan"] * (random.random() < 0.5)
        rows.append((["bag", *of_season, *["tea", "jam"] * (random.random() < 0.3)], day))
    return pl.DataFrame(rows, ["item", "day"], orient="row")


@pytest.mark.parametrize("period", periods.WITHIN_A_MONTH)
def test_the_month_is_controlled_as_for_dated_baskets(period):
    baskets = pn.read(seasonal_lines(), item="item", time="day")
    stream = pn.Stream(period=period, item="item", time="day").update(seasonal_lines())
    found, in_batch = pn.dependencies(stream), pn.dependencies(baskets)
    assert found.to_polars()["items"].to_list() == [["jam", "tea"]]
    assert found.to_polars()["log_p"].to_list() == pytest.approx(in_batch.to_polars()["log_p"].to_list())
    assert ["fan", "sledge"] in pn.dependencies(stream, control="none").to_polars()["items"].to_list()
    assert in_batch.evaluate(stream, since="2024-07").to_polars()["held"].all()
    assert pn.contingency(stream, ["fan", "sledge"]).parameters["controlled_expected"] == 0
    assert len(pn.dependencies(stream, since="2030")) == 0


def test_weeks_cannot_be_controlled_for_the_month():
    stream = pn.Stream(period="week", item="item", time="day").update(seasonal_lines())
    with pytest.raises(pn.PunnetError, match="hour, day or month"):
        pn.dependencies(stream, control="month")
