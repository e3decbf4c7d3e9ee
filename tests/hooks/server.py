"""An HTTP server on loopback that serves a folder, and misbehaves for some names."""

import contextlib
import functools
import http.server
import ssl
import threading


class Handler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self.server.requests.append((self.path, self.headers["Authorization"]))
        with contextlib.suppress(OSError):  # the client has given up
            if self.path in ("/silent", "/stalls", "/drips", "/breaks", "/huge"):
                self.misbehave()
            else:
                super().do_GET()

    def misbehave(self):
        if self.path != "/silent":
            self.send_response(200)
            self.send_header("Content-Length", str(10**10 if self.path == "/huge" else 100_000))
            self.end_headers()
            self.wfile.write(bytes(10))
        while self.path != "/breaks" and not self.server.stopping.wait(0.05):
            if self.path == "/drips":
                self.wfile.write(b".")


class Server(http.server.ThreadingHTTPServer):
    def __init__(self, folder, certificate=None, key=None):
        super().__init__(("127.0.0.1", 0), functools.partial(Handler, directory=folder))
        self.requests = []
        self.stopping = threading.Event()
        self.url = f"http{'s' if certificate else ''}://127.0.0.1:{self.server_port}"
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate, key)
            self.socket = context.wrap_socket(self.socket, server_side=True)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stopping.set()
        self.shutdown()
        self.server_close()
