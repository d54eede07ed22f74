"""Bring a saved result back."""

import os

import punnet
from punnet.api.result import Result
from punnet.writing.parquet import read_findings


def load(path: str | os.PathLike[str]) -> Result:
    """The `Itemsets`, `Rules`, `Dependencies` or other result that was written to this Parquet file."""
    findings = read_findings(path)
    # Each kind's public class is named after it.
    named = getattr(punnet, findings.kind.title(), None)
    wrapper = named if isinstance(named, type) and issubclass(named, Result) else Result
    return wrapper(findings)
