"""What Linux knows of a server's processes, and the surroundings that fault runs set up for one."""

import os
import re
import shutil
import socket
import subprocess
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.harness import Server


def family(server: Server) -> dict[int, list[str]]:
    """By process id: the fields of /proc/PID/stat, from the third on."""
    found = {}
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            fields = path.read_text().rpartition(")")[2].split()
            if int(fields[2]) == server.process.pid and fields[0] != "Z":
                found[int(path.parent.name)] = fields
    return found


def core_seconds(server: Server) -> float:
    return sum(sum(map(int, fields[11:15])) for fields in family(server).values()) / os.sysconf("SC_CLK_TCK")


def megabytes(server: Server, field: str = "RssAnon", file: str = "status") -> dict[int, float]:
    """By process id. `RssAnon` leaves out the libraries' pages, which the processes share."""
    sizes = {}
    for pid in family(server):
        with suppress(OSError):
            if found := re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/{file}").read_text()):
                sizes[pid] = int(found[1]) / 1024
    return sizes


def pss(server: Server) -> dict[int, float]:
    """With mapped files and libraries. A page that several processes have is shared out among them."""
    return megabytes(server, "Pss", "smaps_rollup")


@contextmanager
def peak_memory(
    server: Server, measure: Callable[[Server], dict[int, float]] = pss, every: float = 5
) -> Iterator[Callable[[], float]]:
    """Gives a function for the most megabytes so far, of all processes together."""
    samples, done = [], threading.Event()

    def peak() -> float:
        samples.append(sum(measure(server).values()))
        return max(samples)

    def watch() -> None:
        while not done.wait(every):
            peak()

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield peak
    finally:
        done.set()


@contextmanager
def small_disk(megabytes: int) -> Iterator[Path]:
    """Needs root."""
    with TemporaryDirectory() as folder:
        subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={megabytes}m", "tmpfs", folder], check=True)
        try:
            yield Path(folder)
        finally:
            subprocess.run(["umount", "--lazy", folder], check=True)


@dataclass(frozen=True)
class Cluster:
    """A PostgreSQL server that is this run's own. It is run as the user `postgres`, which needs root."""

    programs: Path
    folder: Path
    port: int

    def run(self, program: str, *words: str) -> None:
        command = [self.programs / program, *words]
        subprocess.run(command, user="postgres", cwd=self.folder, check=True, stdout=subprocess.DEVNULL)

    def start(self) -> None:
        options = f"-p {self.port} -h 127.0.0.1 -k {self.folder}"
        self.run("pg_ctl", "start", "-D", "data", "-l", "log", "-o", options)

    def crash(self) -> None:
        """With no checkpoint, so that the next start is a recovery."""
        self.run("pg_ctl", "stop", "-D", "data", "-m", "immediate")

    def new_database(self, name: str) -> str:
        self.run("createdb", "-h", "127.0.0.1", "-p", str(self.port), name)
        return f"postgresql://postgres@127.0.0.1:{self.port}/{name}"


@contextmanager
def cluster(programs: Path) -> Iterator[Cluster]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with TemporaryDirectory() as folder:
        shutil.chown(folder, "postgres")
        own = Cluster(programs, Path(folder), port)
        own.run("initdb", "-D", "data", "--auth=trust", "--encoding=UTF8", "--no-sync")
        own.start()
        try:
            yield own
        finally:
            own.crash()
