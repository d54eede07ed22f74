"""Results for pandas, which is not a dependency."""

from importlib.util import find_spec
from typing import TYPE_CHECKING

import polars as pl

from punnet.errors import PunnetError

if TYPE_CHECKING:
    import pandas as pd


def to_pandas(frame: pl.DataFrame) -> "pd.DataFrame":
    if find_spec("pandas") is None:
        raise PunnetError("This needs pandas, which is not installed. Run 'pip install pandas'.")
    import pandas as pd

    # Arrow would make each list a NumPy array, on which `==` and `if` do not do what people expect.
    return pd.DataFrame(
        {
            column.name: pd.Series(column.to_list(), dtype=object) if column.dtype == pl.List else column.to_pandas()
            for column in frame
        }
    )
