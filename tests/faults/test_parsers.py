"""A garbled option gives baskets or our error."""

import random
from contextlib import suppress

import pytest

import punnet as pn

LINES = "b,s,q,p,d\n1,a,1,2.5,2020-01-02\n1,b,2,1.5,2020-01-02\n2,a,3,4,2020-02-02\n"
SQL_PARTS = (
    "q d s \"q\" `p` 'x' '' ' \" ( ) , . * - / % = <> || :: AND NOT IN IS NULL LIKE BETWEEN CASE END CAST AS DATE "
    "sum( lower( DISTINCT 0 -1 1e999 99999999999999999999999 '2020-13-45' '[' ; -- /* [ TRUE INTERVAL \\ \0 é SELECT"
)
DATE_PARTS = "% %z %Z %s %.f %H %p %I %j %Q %+ %#z %U é \0"


@pytest.mark.parametrize(
    ("option", "sound", "parts"),
    [
        ("where", "s LIKE 'a%' OR q IN ( 1 , 2 )", SQL_PARTS),
        ("where", "d >= '2020-01-01' AND CAST ( q AS INT ) BETWEEN 1 AND 3", SQL_PARTS),
        ("having", "sum( q * p ) >= 2", SQL_PARTS),
        ("value", "q * p - 1", SQL_PARTS),
        ("date_format", "%Y - %m - %d", DATE_PARTS),
    ],
    ids=["lists", "casts", "having", "value", "dates"],
)
def test_a_garbled_expression_is_refused_or_read(option, sound, parts, tmp_path):
    (path := tmp_path / "orders.csv").write_text(LINES)
    chance, space = random.Random(sound), "" if option == "date_format" else " "

    def read(words):
        return pn.read(path, basket="b", item="s", time="d", **{option: space.join(words)})

    assert read(sound.split()).n_baskets == 2
    n_read = 0
    for _ in range(60):
        words = sound.split()
        at = chance.randrange(len(words))
        words[at : at + chance.randint(0, 1)] = chance.sample(parts.split(), chance.randint(0, 1))
        with suppress(pn.PunnetError):
            n_read += read(words).n_baskets > 0
    assert 0 < n_read < 60
