"""One application for all the tests: two executor processes and a Connect server, all on loopback."""

import socket

import pytest

from benchmarks.cluster import LOOPBACK, local_cluster


@pytest.fixture(scope="session")
def connect_port():
    with socket.socket() as probe:
        probe.bind((LOOPBACK, 0))
        return probe.getsockname()[1]


@pytest.fixture(scope="session")
def spark(connect_port):
    settings = {
        "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
        "spark.connect.grpc.binding.address": LOOPBACK,
        "spark.connect.grpc.binding.port": connect_port,
        "spark.sql.execution.arrow.maxRecordsPerBatch": 500,
        "spark.sql.session.timeZone": "Asia/Tokyo",
    }
    with local_cluster(settings) as session:
        yield session
