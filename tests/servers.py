"""Servers on loopback for `cperf http` to load. Each is a context manager that stops it."""

import collections
import contextlib
import http.server
import socket
import subprocess
import threading
import time

Seen = collections.namedtuple("Seen", "method path headers body client_port status")


def url_of(port):
    return f"http://127.0.0.1:{port}/"


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def __getattr__(self, name):
        if not name.startswith("do_"):
            raise AttributeError(name)
        return self.answer

    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with self.server.lock:
            number = self.server.arrived
            self.server.arrived += 1
        status = self.server.decide(number)
        self.server.log.append(
            Seen(self.command, self.path, self.headers, body, self.client_address[1], status)
        )
        if isinstance(status, bytes):
            self.wfile.write(status)
            self.close_connection = True
            return
        head = f"HTTP/1.1 {status} X\r\nContent-Length: 5\r\nLocation: /moved\r\n\r\n"
        self.wfile.write(head.encode() + b"hello" * (self.command != "HEAD"))


class Server(http.server.ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, client_address):
        """Clients that give up are part of the tests."""


@contextlib.contextmanager
def scripted(decide=lambda number: 200):
    """`decide` gives each request its status, or raw bytes to send before closing."""
    with Server(("127.0.0.1", 0), Handler) as server:
        server.decide, server.lock, server.arrived, server.log = decide, threading.Lock(), 0, []
        server.url = url_of(server.server_port)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextlib.contextmanager
def refusing():
    """The URL of a port that is held, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield url_of(held.getsockname()[1])


@contextlib.contextmanager
def program(*words):
    """A build of programs/http_server.c, which ends when its input is closed."""
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.url = url_of(int(process.stdout.readline()))
        yield process


@contextlib.contextmanager
def nginx(directory, log=False):
    """One worker that answers 200 with a short body, and 404 for /missing."""
    with refusing() as url:
        port = int(url.split(":")[2].strip("/"))
    paths = "".join(
        f"{kind}_temp_path {directory}/{kind};"
        for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (directory / "nginx.conf").write_text(f"""
        daemon off; worker_processes 1; pid nginx.pid; events {{}}
        http {{
            {paths} keepalive_requests 100000000;
            log_format status $status; access_log {"access.log status" if log else "off"};
            server {{
                listen 127.0.0.1:{port};
                location / {{ return 200 "hello"; }}
                location /missing {{ return 404; }}
            }}
        }}""")
    words = ["/usr/sbin/nginx", "-p", directory, "-c", "nginx.conf", "-e", "stderr"]
    with subprocess.Popen(words) as process:
        try:
            # It writes this file once it holds the port.
            while not (directory / "nginx.pid").exists():
                if process.poll() is not None:
                    raise RuntimeError("nginx did not start")
                time.sleep(0.01)
            process.url = url
            yield process
        finally:
            process.terminate()
