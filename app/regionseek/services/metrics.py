"""What Prometheus is told: times that this process measures, and counts that the database keeps."""

from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Histogram, ProcessCollector
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from regionseek.storage import collections, jobs
from regionseek.storage.database import Database

SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)


class Metrics(Collector):
    def __init__(self, database: Database) -> None:
        self._database = database
        self.registry = CollectorRegistry()
        self.requests = self._histogram("request", "Time to answer a request.", "route", "status")
        self.stages = self._histogram("stage", "Time in one stage of a search.", "stage")
        ProcessCollector(registry=self.registry)
        self.registry.register(self)

    def collect(self) -> Iterator[GaugeMetricFamily]:
        with self._database.read() as connection:
            statuses, (queued, failed) = collections.statuses(connection), jobs.totals(connection)
        yield GaugeMetricFamily("regionseek_queued_items", "Items that wait for a worker.", queued)
        yield GaugeMetricFamily("regionseek_failed_items", "Failed items of the jobs that are kept.", failed)
        yield GaugeMetricFamily("regionseek_images", "Searchable images.", sum(s.images for s in statuses))
        yield GaugeMetricFamily(
            "regionseek_due_refits", "Collections to refit.", sum(s.refitting for s in statuses)
        )

    def _histogram(self, name: str, meaning: str, *labels: str) -> Histogram:
        return Histogram(
            f"regionseek_{name}_seconds", meaning, labels, buckets=SECONDS, registry=self.registry
        )
