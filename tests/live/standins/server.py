"""HTTP and WebSocket on one loopback port, down to the bytes, so that a stand-in can misbehave."""

import json
import socket
import threading
import time
from collections import deque
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

from websockets.frames import Frame, Opcode
from websockets.utils import accept_key


class Exchange(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        parts = urlsplit(self.path)
        self.route, self.query = parts.path, parse_qs(parts.query)
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.close_connection = True
        self.server.standin.requests.append(self)
        with suppress(OSError):
            self.server.standin.serve(self)

    do_POST = do_GET

    def log_message(self, *_):
        pass

    def first(self, name, default=None):
        return self.query.get(name, [default])[0]

    def answer(self, status, body=None, headers=()):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self._head(status, {"Content-Length": len(data), "Connection": "close", **dict(headers)})
        self.wfile.write(data)

    def start_chunks(self):
        self._head(200, {"Transfer-Encoding": "chunked"})
        threading.Thread(target=self._await_hang_up, daemon=True).start()

    def chunk(self, data):
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    def upgrade(self):
        key = accept_key(self.headers["Sec-WebSocket-Key"])
        self._head(101, {"Upgrade": "websocket", "Connection": "Upgrade", "Sec-WebSocket-Accept": key})
        self.messages, self.answers_pings = [], True
        threading.Thread(target=self._read_frames, daemon=True).start()

    def close_cleanly(self):
        self.wfile.write(frame(b"\x03\xe8", Opcode.CLOSE))
        self.idle()

    def idle(self):
        while self.is_open():
            time.sleep(0.01)

    def is_open(self):
        return not (getattr(self, "has_left", False) or self.server.standin.is_closed)

    def drop(self):
        self.has_left = True
        with suppress(OSError):
            self.connection.shutdown(socket.SHUT_RDWR)

    def _head(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def _await_hang_up(self):
        with suppress(OSError):
            self.connection.recv(1)
        self.has_left = True

    def _read_frames(self):
        def read(count):
            return self.connection.recv(count, socket.MSG_WAITALL) if count else b""

        with suppress(OSError, ValueError):
            while True:
                first, second = read(2)
                length = second & 127 if second & 127 < 126 else int.from_bytes(read(2))
                mask = read(4)
                data = bytes(byte ^ mask[at % 4] for at, byte in enumerate(read(length)))
                if first & 15 == Opcode.CLOSE:
                    break
                if first & 15 == Opcode.TEXT:
                    self.messages.append(json.loads(data))
                elif first & 15 == Opcode.PING and self.answers_pings:
                    self.wfile.write(frame(data, Opcode.PONG))
        self.drop()


def frame(data, opcode=Opcode.TEXT):
    return Frame(opcode, data).serialize(mask=False)


class StandIn:
    """Each of `faults` takes over one stream request, and is given its exchange."""

    def __init__(self):
        self.requests, self.faults, self.is_closed = [], deque(), False
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Exchange)
        self._server.standin = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.is_closed = True
        self._server.shutdown()
        self._server.server_close()

    def asked(self, route):
        return [request for request in self.requests if request.route.endswith(route)]


class Receiver(StandIn):
    """Takes notifications."""

    def __init__(self):
        super().__init__()
        self.received = []

    def serve(self, exchange):
        if self.faults:
            return self.faults.popleft()(exchange)
        self.received.append(json.loads(exchange.body))
        return exchange.answer(200, {})


def status(code, body=None, headers=()):
    return lambda exchange: exchange.answer(code, body or {}, headers)
