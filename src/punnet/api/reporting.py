"""Results as one page to send on, and as figures."""

import os
from typing import Any

from punnet.model.findings import Findings


class Reporting:
    """The methods of a result that need the extra `report`."""

    findings: Findings

    def report(self, path: str | os.PathLike[str]) -> None:
        """Write one HTML page that opens with the answer, and can be explored offline in any browser."""
        from punnet.report.page import write_report

        write_report([self.findings], path)

    def plot(self, kind: str = "network") -> Any:
        """One of the report's figures, as a Plotly figure."""
        from punnet.report.plotting import plot

        return plot(self.findings, kind)
