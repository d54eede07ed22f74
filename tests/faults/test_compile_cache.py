"""Whatever happens to the cache of compiled code, a kernel gives the right answer."""

import pytest

from tests.faults.processes import printed, started

KERNEL = """
from punnet.kernels.compile import kernel

@kernel
def doubled(x):
    return 2 * x
"""
CALL = """
import sys
from punnet import progress
progress.notice = lambda text: print(text.split()[0])
from tiny import doubled
print(doubled(eval(sys.argv[1])))
"""
# Numba tells a writable folder by making a file in it. Permissions would not stop a test run as root.
READ_ONLY = """
import tempfile
def refuse(**_):
    raise PermissionError
tempfile.TemporaryFile = refuse
"""
FULL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "cache"


@pytest.fixture
def call(tmp_path, cache):
    (tmp_path / "tiny.py").write_text(KERNEL)
    places = {"NUMBA_CACHE_DIR": cache, "XDG_CACHE_HOME": cache, "PYTHONPATH": tmp_path, "PYTHONDONTWRITEBYTECODE": 1}
    return lambda argument, fault="": started(fault + CALL, argument, **places)


def files_in(folder):
    return sorted(path for path in folder.rglob("*") if path.is_file())


def test_first_runs_at_once_each_keep_their_own_code(call, cache):
    answers = {"21": "42", "0.25": "0.5"}
    for argument, process in [(argument, call(argument)) for argument in [*answers, "21"]]:
        assert printed(process).split()[-1] == answers[argument]
    assert len(files_in(cache)) == 2
    for argument, answer in answers.items():
        assert printed(call(argument)).split() == [answer]


def test_damaged_code_is_never_run_and_is_replaced(call, cache):
    printed(call(21))
    (file,) = files_in(cache)
    sound = file.read_bytes()
    for damaged in (b"", sound[:2000] + bytes([sound[2000] ^ 1]) + sound[2001:]):
        file.write_bytes(damaged)
        assert printed(call(21)).split() == ["Compiling", "42"]
    assert printed(call(21)).split() == ["42"]


def test_a_process_that_outlives_an_upgrade_does_not_pass_its_code_off_as_the_new(call):
    upgrade = f"import tiny, pathlib; pathlib.Path(tiny.__file__).write_text({KERNEL.replace('2 *', '3 *')!r})"
    assert printed(call(21, upgrade)).split() == ["Compiling", "42"]
    assert printed(call(21)).split() == ["Compiling", "63"]


@pytest.mark.parametrize("fault", [READ_ONLY, FULL_DISK], ids=["read-only", "full disk"])
def test_code_that_cannot_be_kept_still_runs(call, cache, fault):
    assert printed(call(21, fault)).split() == ["Compiling", "42"]
    assert not files_in(cache)
