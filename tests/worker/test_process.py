"""A real server and its worker, killed and stopped."""

import os
import shutil
import signal
import subprocess

from tests.harness import Collection, Server, eventually, names
from tests.pictures import jpeg, jpegs


def group(server):
    """The living processes of the server's own group, as {id: its parent's id}."""
    listed = subprocess.run(
        ["ps", "-A", "-o", "pid=,ppid=,pgid=,stat="], capture_output=True, text=True
    ).stdout
    rows = [line.split() for line in listed.splitlines()]
    return {
        int(row[0]): int(row[1]) for row in rows if int(row[2]) == server.process.pid and row[3][0] != "Z"
    }


def test_after_sigkill_in_mid_ingest_every_acknowledged_image_is_searchable_once(fresh):
    server = Server(fresh.data, database_url=fresh.database_url)
    collection, files = Collection(server), jpegs(range(300))
    with server:
        job_id = collection.send(files)
        assert eventually(lambda: collection.job(job_id)["indexed"]) < len(files)
    with server:
        server.settle(collection)
        job, hits = collection.job(job_id), collection.search(jpeg(1000), limit=1000)
        assert (job["state"], job["indexed"]) == ("done", len(files))
        assert sorted(names(hits)) == sorted(files)
    shutil.rmtree(fresh.data / "indexes")
    with server:
        assert collection.search(jpeg(1000), limit=1000) == hits


def test_a_killed_worker_is_replaced_and_sigterm_leaves_no_process(tmp_path):
    with Server(tmp_path / "data") as server:
        collection = Collection(server)
        collection.ingest(jpegs([1]))
        [worker] = set(group(server).values()) - {os.getpid(), server.process.pid}
        os.kill(worker, signal.SIGKILL)
        assert collection.ingest(jpegs([2]))["indexed"] == 1
        server.process.terminate()
        assert server.process.wait(60) == 0
        eventually(lambda: not group(server))
        assert "Traceback" not in server.log.read_text()


def test_the_children_end_when_the_server_alone_is_killed(tmp_path):
    with Server(tmp_path / "data") as server:
        Collection(server).ingest(jpegs([1]))
        assert len(group(server)) > 3
        server.process.kill()
        eventually(lambda: not group(server))
