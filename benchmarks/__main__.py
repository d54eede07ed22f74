"""Time punnet against other tools, check that the answers agree, and print Markdown tables."""

import argparse
import pkgutil
import sys
from importlib import import_module

from benchmarks import suites
from benchmarks.bench import Bench
from benchmarks.tables import describe_machine


def main() -> int:
    names = [module.name for module in pkgutil.iter_modules(suites.__path__)]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="suite", help=f"any of {', '.join(names)} (all)")
    parser.add_argument("--only", default="", metavar="TEXT", help="rows whose 'table title: case' holds TEXT")
    parser.add_argument("--repeats", type=int, default=5, metavar="N", help="timed runs after a warm-up (5)")
    parser.add_argument("--limit", type=float, default=30, metavar="S", help="seconds allowed a peer (30)")
    parser.add_argument("--reuse", action="store_true", help="take the peers' timings from earlier runs")
    parser.add_argument("--gc-off", action="store_true", help="turn Python's garbage collector off for every tool")
    parser.add_argument("--simulations", type=int, default=200, metavar="N", help="runs a calibration (200)")
    options = vars(parser.parse_args())
    chosen = options.pop("suites") or names
    if unknown := set(chosen) - set(names):
        parser.error(f"no suite called {', '.join(sorted(unknown))}; choose from {', '.join(names)}")
    if min(options["repeats"], options["limit"], options["simulations"]) <= 0:
        parser.error("--repeats, --limit and --simulations must be above 0")

    bench = Bench(**options)
    print(describe_machine(), flush=True)
    print(f"Seconds are medians of {bench.repeats} after a warm-up, unless marked. MB are peak resident memory.")
    for name in chosen:
        import_module(f"benchmarks.suites.{name}").run(bench)
    for fault in bench.faults:
        print(f"FAULT: {fault}", file=sys.stderr)
    return 1 if bench.faults else 0


if __name__ == "__main__":
    sys.exit(main())
