"""Count a cluster's baskets for a stream: each block into an empty state, and the states into one."""

import copy
from typing import cast

import numpy as np

from punnet.model.baskets import Baskets
from punnet.model.labels import Labels
from punnet.spark.baskets import SparkBaskets
from punnet.streaming.state import State


def count_on_spark(empty: State, baskets: Baskets, period: int | None) -> State:
    """A state like `empty` that has counted `baskets`, in `period` or else by their own times."""

    def count(block: Baskets) -> State:
        own = copy.deepcopy(empty)
        own.count(block, 1, None if period is None else np.full(len(block.rows.weights), period, np.int32))
        return own

    return cast(SparkBaskets, baskets).total(count, _merged)


def add_counts(state: State, counted: State, labels: Labels) -> None:
    state.nodes.of_labels(labels)  # So that new items are met in the order of their labels, as in one process.
    counted.origins = [] if state.origins else counted.origins[:1]
    state.merge(counted, "the counts from Spark")


def _merged(one: State, other: State) -> State:
    one.merge(other, "a partition")
    one.origins = one.origins[:1]
    return one
