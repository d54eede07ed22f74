"""Tell what is on Spark, without importing Spark."""

import sys
from typing import Any


def is_spark_frame(data: Any) -> bool:
    """Classic and Connect frames have one base class."""
    module = sys.modules.get("pyspark.sql")
    return module is not None and isinstance(data, module.DataFrame)


def are_on_spark(baskets: Any) -> bool:
    module = sys.modules.get("punnet.spark.baskets")
    return module is not None and isinstance(baskets, module.SparkBaskets)
