"""A web server on loopback that serves a folder with ETags, and misbehaves when told to.

Its answers also pass for an S3 server's, with the first folder as the bucket.
"""

import ssl
import subprocess
import threading
from contextlib import contextmanager, suppress
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.file = self.server.folder / unquote(urlsplit(self.path).path).lstrip("/")
        self.server.requests.append((self.path, dict(self.headers)))
        suffix, fault = self.server.fault
        with suppress(OSError):
            (fault if fault and self.file.name.endswith(suffix) else Handler.serve)(self)

    def serve(self):
        if not self.file.is_file():
            return self.answer(404)
        content = self.file.read_bytes()
        is_known = self.headers["If-None-Match"] == etag_of(content)
        return self.answer(304) if is_known else self.answer(200, content)

    def answer(self, status, content=b"", length=None, **headers):
        self.server.statuses.append(status)
        self.send_response(status)
        usual = {"Content-Length": length or len(content), "ETag": etag_of(content)}
        for name, value in (usual | {"Last-Modified": self.date_time_string()} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


def etag_of(content):
    return f'"{sha256(content).hexdigest()}"'


class WebServer(ThreadingHTTPServer):
    def __init__(self, folder, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.folder, self.url = folder, f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.requests, self.statuses, self.fault = [], [], ("", None)
        self.closing = threading.Event()

    def misbehave(self, fault, suffix=""):
        """`fault(handler)` answers for the files whose names end so. None ends it."""
        self.fault = suffix, fault


@contextmanager
def web_server(folder, tls=None):
    with WebServer(folder, tls) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()


def tls_server(folder, pem):
    """It writes its key and its self-signed certificate to `pem`."""
    request = ["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=test"]
    request += ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "-"]
    pem.write_bytes(subprocess.run(request, capture_output=True, check=True).stdout)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem)
    return web_server(folder, tls)
