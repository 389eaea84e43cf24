"""A web server for the crawler to visit, and a network that exists only in memory."""

import threading
import time
from collections import Counter
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpcore2

from antmap.common.settings import CrawlOptions
from antmap.crawl.crawler import crawl
from samples import PROSE, html, response

PUBLIC = "93.184.216.34"


def page(*links, text=PROSE):
    return html(body=f"<p>{text}</p>" + "".join(f'<a href="{link}">more</a>' for link in links))


class Handler(BaseHTTPRequestHandler):
    """A route is a page, (status, headers[, body]), or a function of the handler that gives one or answers itself."""

    def do_GET(self):
        self.server.requests.append((self.path, time.monotonic(), self.headers["User-Agent"]))
        self.server.heads.append((self.path, self.headers))
        route = self.server.routes.get(self.path, self.server.routes.get("*", (404, {})))
        route = route(self) if callable(route) else route
        if route is not None:
            status, headers, body = (*route, b"")[:3] if isinstance(route, tuple) else (200, {}, route)
            self.start(
                status, {"Content-Length": len(body := body.encode() if isinstance(body, str) else body), **headers}
            )
            self.wfile.write(body)

    def start(self, status, headers):
        self.send_response(status)
        kind = "application/xml" if ".xml" in self.path else "text/plain" if ".txt" in self.path else "text/html"
        for name, value in {"Content-Type": kind, **headers}.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def serving():
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.url = f"http://127.0.0.1:{server.server_port}"
    server.routes = {}
    server.requests = []
    server.heads = []
    server.handle_error = lambda *_: None
    server.paths = lambda: Counter(path for path, *_ in server.requests)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


class FakeWeb(httpcore2.NetworkBackend):
    """Names, addresses and answers that exist only here. No socket is opened."""

    def __init__(self, names, answers):
        self.names = names
        self.answers = answers
        self.connected = []
        self.requests = []  # the port and the head of each

    def resolve(self, host, port):
        found = self.names.get(host, [host])
        return [found.pop(0) if len(found) > 1 else found[0]]

    def connect_tcp(self, host, port, *_):
        self.connected.append(host)
        web = self

        class Stream(httpcore2.MockStream):
            def write(self, buffer, timeout=None):
                if buffer.startswith(b"GET"):
                    web.requests.append((port, buffer.decode()))
                    self._buffer.append(web.answers.get(buffer.split()[1].decode(), response("", "404 Not Found")))

        return Stream([])

    def crawl(self, seed, folder, **options):
        return crawl([seed], folder / "c.warc.gz", CrawlOptions(delay=0, **options), resolve=self.resolve, network=self)
