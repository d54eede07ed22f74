import csv
import io
import shlex
from typing import NamedTuple

import pytest

from punnet.cli.app import run
from tests.support import spelled


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def rows(self):
        assert self.status == 0, self.err
        return list(csv.DictReader(io.StringIO(self.out)))

    @property
    def error(self):
        assert (self.status, self.out) == (2, "")
        return self.err


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The working folder, holding 100 baskets as baskets.txt and as orders.csv."""
    baskets = spelled(ab=40, abd=7, c=50, cd=3)
    (tmp_path / "baskets.txt").write_text("".join(" ".join(basket) + "\n" for basket in baskets))
    lines = [f"{n},{item},{'ab' if item in 'ab' else 'cd'}s,{n % 2}\n" for n, b in enumerate(baskets) for item in b]
    (tmp_path / "orders.csv").write_text("".join(["order,sku,aisle,odd\n", *lines]))
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def punnet(capsys):
    """Run a command line in this process."""
    return lambda line: Ran(run(shlex.split(line)), *capsys.readouterr())
