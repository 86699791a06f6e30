"""A TCP relay on loopback, which can stand in for a server that is down or that refuses."""

import select
import socket
import socketserver
import threading
from contextlib import suppress

DOWN = b""


def refusal(status, code, message=""):
    body = f"<Error><Code>{code}</Code><Message>{message}</Message></Error>"
    return f"HTTP/1.1 {status} No\r\nContent-Length: {len(body)}\r\nConnection: close\r\n\r\n{body}".encode()


class Relay(socketserver.ThreadingTCPServer):
    daemon_threads, block_on_close, request_queue_size = True, False, 128

    def __init__(self, target):
        super().__init__(("127.0.0.1", 0), Line)
        self.target, self.url = target, f"http://127.0.0.1:{self.server_address[1]}"
        # What a request gets in place of the server's answer, if it starts with `refused`.
        self.refusal, self.refused = None, b""

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Line(socketserver.BaseRequestHandler):
    def handle(self):
        relay, client = self.server, self.request
        with suppress(OSError), socket.create_connection(relay.target) as server:
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := (sender := select.select([client, server], [], [])[0][0]).recv(1 << 20):
                if sender is client and relay.refusal is not None and data.startswith(relay.refused):
                    client.sendall(relay.refusal)
                    return
                (server if sender is client else client).sendall(data)
