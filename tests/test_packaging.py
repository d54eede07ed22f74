"""The package installs with its core dependencies alone, and does the main job outside the checkout."""

import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

pytestmark = pytest.mark.installs

ROOT = Path(__file__).resolve().parents[1]

MAIN_JOB_IN_PYTHON = """
import importlib.util, sys
import punnet as pn

assert pn.__file__.startswith(sys.prefix), pn.__file__
assert not any(importlib.util.find_spec(name) for name in ("pandas", "plotly", "pyspark", "scipy"))
assert all(getattr(pn, name) for name in pn.__all__)
baskets = pn.read("shop.csv", basket="basket", item="item")
print(len(pn.dependencies(baskets)))
assert len(pn.rules(baskets, min_count=50))
"""


def run(*command, folder):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built by way of the source distribution, so that a file missing from either shows."""
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT, folder=folder)
    return next(folder.glob("*.whl"))


@pytest.fixture
def git_url():
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    return f"git+{ROOT.as_uri()}"


def test_the_wheel_holds_the_package_alone_and_says_it_is_typed(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = [name for name in archive.namelist() if ".dist-info/" not in name]
    assert "punnet/py.typed" in names
    assert [name for name in names if not name.startswith("punnet/") or "__pycache__" in name] == []


@pytest.mark.parametrize("source", ["wheel", "git_url"])
def test_the_main_job_runs_from_an_install(source, request, tmp_path):
    python, punnet = tmp_path / "env/bin/python", tmp_path / "env/bin/punnet"
    run(sys.executable, "-m", "venv", "env", folder=tmp_path)
    pins, package = ROOT / "requirements/all.txt", request.getfixturevalue(source)
    run(python, "-m", "pip", "install", "--no-compile", "--constraint", pins, package, folder=tmp_path)

    run(python, "-m", "punnet", "generate", "-o", "shop.csv", folder=tmp_path)
    reading = ["shop.csv", "--basket", "basket", "--item", "item"]
    output = run(punnet, "dependencies", *reading, "--format", "jsonl", folder=tmp_path)
    found = [json.loads(line)["items"] for line in output.splitlines()]
    assert ["gin", "tonic water"] in found
    assert int(run(python, "-c", MAIN_JOB_IN_PYTHON, folder=tmp_path)) == len(found)
