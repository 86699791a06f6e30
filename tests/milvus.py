"""Milvus Lite on loopback: a server that speaks Milvus's protocol, and that a test can stop or set back."""

import shutil

import pytest


class Lite:
    def __init__(self, folder):
        self.folder, self.port = folder, 0

    def __enter__(self):
        reason = "needs the extra `milvus`, and milvus-lite"
        lite = pytest.importorskip("milvus_lite.adapter.grpc.server", reason=reason)
        self._server, self._engine, self.port = lite.start_server_in_thread(str(self.folder), port=self.port)
        self.url = f"http://127.0.0.1:{self.port}"
        return self

    def __exit__(self, *_):
        self._server.stop(None).wait()
        self._engine.close()

    def restart(self, meanwhile):
        self.__exit__()
        try:
            meanwhile()
        finally:
            self.__enter__()

    def wipe(self):
        self.restart(lambda: shutil.rmtree(self.folder))

    def back_up(self, backup):
        self.restart(lambda: shutil.copytree(self.folder, backup))

    def restore(self, backup):
        self.restart(lambda: (shutil.rmtree(self.folder), shutil.copytree(backup, self.folder)))
