"""What became of an ingest's files."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field

from regionseek.cli import output
from regionseek.client import Client, Job


@dataclass(frozen=True)
class Failure:
    name: str
    code: str
    detail: str


@dataclass
class Report:
    indexed: int = 0
    unchanged: int = 0
    relabelled: int = 0
    skipped: int = 0
    cancelled: int = 0
    pruned: int = 0
    failures: list[Failure] = field(default_factory=list)
    jobs: list[str] = field(default_factory=list)

    def count(self, client: Client, jobs: Iterable[Job]) -> None:
        for job in jobs:
            self.indexed += job.indexed
            self.skipped += job.skipped
            self.cancelled += job.cancelled
            self.jobs.append(job.id)
            self.failures += [
                Failure(output.titled(item), item.error.code, item.error.detail)
                for item in (client.jobs.items(job.id, "failed") if job.failed else ())
                if item.error
            ]

    @property
    def complete(self) -> bool:
        return not (self.failures or self.cancelled)

    def show(self, as_json: bool) -> None:
        values = asdict(self) | {"failed": len(self.failures)}
        if as_json:
            output.dump(values)
            return
        for failure in self.failures:
            output.note(f"Failed: {failure.name}: {failure.detail}")
        counts = {name: n for name, n in values.items() if isinstance(n, int) and (n or name == "indexed")}
        output.say(", ".join(f"{number:,} {name}" for name, number in counts.items()) + ".")
