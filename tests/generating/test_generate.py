import subprocess
import sys

import numpy as np
import pytest

import punnet as pn

KINDS = pytest.mark.parametrize("kind", ["shop", "quest"])


@KINDS
def test_the_seed_alone_decides_the_lines(kind):
    first, again, other = (pn.generate(kind, baskets=300, seed=seed) for seed in (1, np.int32(1), 2))
    assert first.equals(again)
    assert not first.equals(other)


@KINDS
@pytest.mark.parametrize("baskets", [1, 2, 40_000])
def test_there_are_as_many_baskets_as_asked_for(kind, baskets):
    lines = pn.generate(kind, baskets=baskets)
    assert pn.read(lines, basket="basket", item="item").n_baskets == lines["basket"].max() == baskets


@pytest.mark.parametrize(("kind", "suffix"), [("shop", "csv"), ("shop", "xlsx"), ("quest", "parquet")])
def test_the_commands_file_reads_back(kind, suffix, tmp_path):
    path = tmp_path / f"lines.{suffix}"
    arguments = ["generate", "--kind", kind, "--baskets", "200", "--seed", "3", "-o", path]
    done = subprocess.run([sys.executable, "-m", "punnet", *arguments], capture_output=True, text=True, check=True)
    assert "synthetic" in done.stderr
    from_file, made = (
        pn.read(source, basket="basket", item="item") for source in (path, pn.generate(kind, baskets=200, seed=3))
    )
    assert from_file.labels.names.to_list() == made.labels.names.to_list()
    assert all(map(np.array_equal, from_file.rows, made.rows))


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"kind": "bakery"}, "`kind`"),
        ({"kind": None}, "`kind`"),
        ({"seed": -1}, "`seed`"),
        ({"seed": None}, "`seed`"),
        ({"baskets": 0}, "`baskets`"),
        ({"baskets": 2.5}, "`baskets`"),
        ({"baskets": 10**400}, "`baskets`"),
        ({"items": 50}, '`kind="quest"`'),
        ({"kind": "quest", "baskets": 10**400}, "`baskets`"),
        ({"kind": "quest", "items": 10**400}, "`items`"),
        ({"kind": "quest", "items": 5, "basket_size": 6}, "`basket_size`"),
        ({"kind": "quest", "basket_size": float("nan")}, "`basket_size`"),
        ({"kind": "quest", "pattern_size": 0}, "`pattern_size`"),
        ({"kind": "quest", "patterns": 10**9}, "`patterns`"),
    ],
)
def test_a_bad_option_is_named(options, named):
    with pytest.raises(pn.PunnetError, match=named):
        pn.generate(**options)
