"""Cookies, logins and proxies."""

import gzip
import json
import socketserver
import threading

import pytest

import antmap
from samples import read_csv, response, write_files
from web_server import PUBLIC, FakeWeb, Handler, page, serving

TOKEN = "Authorization: Bearer SECRET"


def cookie_file(folder, *lines):
    return write_files(folder, {"jar": "\r\n".join("\t".join(line.split()) for line in lines)}) / "jar"


def needs_cookie(answer, otherwise):
    return lambda handler: answer if "seen=SECRET" in handler.headers.get("Cookie", "") else otherwise(handler.path)


def sets_cookie(location, status=302):
    return status, {"Set-Cookie": "seen=SECRET; Path=/; HttpOnly", "Location": location}


@pytest.mark.parametrize(
    "turned_away",
    [
        sets_cookie,
        lambda path: sets_cookie(path, 301),
        lambda _: sets_cookie("/a"),
        lambda _: (302, {"Location": "/gate"}),
    ],
)
def test_a_cookie_check_is_passed_and_leaves_no_trace(cli, site, tmp_path, turned_away):
    site.routes = {
        "/": page("/a", "/b"),
        "/gate": sets_cookie("/a"),
        "/a": needs_cookie(page(text="Goats eat hay"), turned_away),
        "/b": needs_cookie(page(text="Hens lay eggs"), turned_away),
    }
    assert "could not be fetched" not in cli("cluster", site.url, "--delay", 0, "-o", "out")[2]
    assert len(antmap.load("out").pages) == 3
    assert {skip.id for skip in antmap.load("out").state.skipped} <= {f"{site.url}/gate"}
    [archive] = tmp_path.glob("out/crawl-*")
    assert b"SECRET" not in gzip.decompress(archive.read_bytes())


def test_a_page_is_asked_for_again_when_its_gate_leads_to_another(cli, site):
    site.routes = {
        "/": page("/b"),
        "/gate": sets_cookie("/"),
        "/b": needs_cookie(page(text="Hens lay eggs"), lambda _: (302, {"Location": "/gate"})),
    }
    cli("cluster", site.url, "--delay", 0, "-o", "out")
    assert f"{site.url}/b" in {page.id for page in antmap.load("out").pages}


def test_a_loop_with_ever_new_cookies_ends(site, fetch):
    site.routes = {"/": lambda _: (302, {"Location": "/", "Set-Cookie": f"n={len(site.requests)}"})}
    assert fetch()[1] == {"/": "redirects in a loop"} and site.paths()["/"] == 3


@pytest.mark.parametrize("way", ["header", "cookie header", "file"])
def test_a_login_opens_the_site_and_reaches_no_file_or_message(cli, site, tmp_path, way):
    def private(handler):
        if "SECRET" not in str(handler.headers):
            return 401, {}
        return 200, {"X-Key": "SECRET"} if way == "header" else {"Set-Cookie": "id=SECRET2"}, page("/a", "/log-out")

    site.routes = {"/": private, "/a": private}
    login = {
        "header": ["--header", "x-key: SECRET"],
        "cookie header": ["--header", "Cookie: id=SECRET; theme=dark"],
        "file": ["--cookies", cookie_file(tmp_path, "# mine", "#HttpOnly_127.0.0.1 FALSE / FALSE 0 id SECRET")],
    }[way]
    runs = [
        cli("crawl", site.url, "-o", "out.warc.gz", "--delay", 0, *login),
        cli("cluster", site.url, "-o", "out", "--delay", 0, *login),
        cli("add", "out", site.url, *login),
        cli("history", "out", "--json"),
    ]
    assert [status for status, *_ in runs] == [0] * 4 and len(antmap.load("out").pages) == 2
    files = [tmp_path / "out.warc.gz", *(tmp_path / "out").iterdir()]
    contents = [gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes() for file in files]
    assert not any(b"SECRET" in data for data in (*contents, json.dumps(runs).encode()))
    assert "login" in read_csv(tmp_path / "out/skipped.csv")[0]["reason"] and "/log-out" not in site.paths()
    renewed = {"header": None, "cookie header": "theme=dark; id=SECRET2", "file": "id=SECRET2"}
    assert site.heads[-1][1]["Cookie"] == renewed[way]


def test_a_login_does_not_follow_a_redirect_to_another_port(site, fetch, tmp_path):
    jar = cookie_file(tmp_path, "127.0.0.1 FALSE / FALSE 0 id SECRET")
    with serving() as other:
        site.routes = {"/": sets_cookie(other.url)}
        other.routes = {"/": page()}
        report, _ = fetch(headers=(TOKEN,), cookies=str(jar), allow_private=True)
    assert report.pages == 1 and "got no --header" in report.limits[0]
    assert not any("SECRET" in str(headers) for _, headers in other.heads)


@pytest.mark.parametrize(
    ("typed", "target", "is_sent"),
    [
        ("https://site.example", "http://site.example", False),
        ("https://site.example", "https://www.site.example", False),
        ("https://site.example", "https://site.example:8443", False),
        ("http://site.example", "https://site.example", True),
    ],
)
def test_a_login_follows_only_an_upgrade(tmp_path, monkeypatch, typed, target, is_sent):
    monkeypatch.setenv("no_proxy", "*")
    jar = cookie_file(tmp_path, ".site.example TRUE / FALSE 0 id SECRET")
    answers = {"/": response("", "302 Found", [f"Location: {target}/in"]), "/in": response()}
    web = FakeWeb({"site.example": [PUBLIC], "www.site.example": [PUBLIC]}, answers)
    assert web.crawl(typed, tmp_path, headers=(TOKEN,), cookies=str(jar)).pages == 1
    assert web.requests[1][1].count("SECRET") == 2
    assert web.requests[-1][1].count("SECRET") == 2 * is_sent


def test_a_cookie_file_is_read_by_host_path_and_expiry(site, fetch, tmp_path):
    jar = cookie_file(
        tmp_path,
        "localhost FALSE / FALSE 4102444800 live 1",
        "localhost FALSE / FALSE 1000 expired 1",
        "localhost FALSE /admin FALSE 0 elsewhere 1",
        "localhost FALSE / TRUE 0 secure 1",
        ".bank.example TRUE / FALSE 0 foreign 1",
    )
    site.routes = {"/": page()}
    fetch(site.url.replace("127.0.0.1", "localhost"), cookies=str(jar))
    assert site.heads[-1][1]["Cookie"] == "live=1"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--header", "Bearer SECRET"], "Name: value"),
        (["--header", "Authorization:", "SECRET"], "Name: value"),
        (["--header", "A: SECRET\r\nB: c"], "Name: value"),
        (["--header", "Host: SECRET"], "cannot set Host"),
        (["--header", TOKEN, "http://127.0.0.1"], "one host alone"),
        (["--cookies", "id=SECRET"], "cannot be read"),
        (["--cookies", "json"], "line 1"),
        (["--cookies", "jar"], "no cookie for 127.0.0.1"),
    ],
)
def test_a_bad_login_is_one_line_before_any_request(cli, site, tmp_path, arguments, words):
    write_files(tmp_path, {"json": '[{"value": "SECRET"}]'})
    cookie_file(tmp_path, "other.example FALSE / FALSE 0 id SECRET")
    status, _, errors = cli("crawl", site.url, *arguments)
    assert (status, errors.count("\n"), site.requests) == (2, 1, [])
    assert words in errors and "SECRET" not in errors


def test_a_login_needs_a_typed_url(cli, site, tmp_path, farm):
    write_files(tmp_path, {"urls.txt": site.url})
    assert "only to a URL that you type" in cli("crawl", "urls.txt", "--header", TOKEN)[2]
    assert "--header is used only when a source is a URL" in cli("cluster", farm, "--header", TOKEN)[2]


@pytest.mark.parametrize("scheme", ["socks5", "socks5h", "socks"])
def test_a_socks_proxy_works(site, fetch, monkeypatch, scheme):
    class Socks(socketserver.BaseRequestHandler):
        """Agrees to any connection, and then answers as the site."""

        def handle(self):
            self.request.recv(100)
            self.request.sendall(b"\x05\x00")
            tunnels.append(self.request.recv(100))
            self.request.sendall(b"\x05\x00\x00\x01" + bytes(6))
            Handler(self.request, self.client_address, site)

    tunnels = []
    site.routes = {"/": page("/a;b"), "/a;b": page()}
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Socks) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        use_proxy(monkeypatch, f"{scheme}://127.0.0.1:{proxy.server_address[1]}")
        pages = fetch()[0].pages
        proxy.shutdown()
    assert pages == 2 and [tunnel[-2:] for tunnel in tunnels] == [site.server_port.to_bytes(2)] * 3


def use_proxy(monkeypatch, url):
    for name in "no_proxy", "http_proxy":
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    monkeypatch.setenv("all_proxy", url)


def test_an_http_proxy_gets_the_whole_url(site, fetch, monkeypatch):
    with serving() as proxy:
        proxy.routes = {f"{site.url}/": page("/a;b"), f"{site.url}/a;b": page()}
        use_proxy(monkeypatch, proxy.url)
        assert fetch()[0].pages == 2 and not site.requests


@pytest.mark.parametrize("proxy", ["socks4://ann:SECRET@127.0.0.1:{}", "http://ann:SECRET@127.0.0.1:{}x"])
def test_a_proxy_that_cannot_be_used_is_one_line(cli, site, monkeypatch, proxy):
    use_proxy(monkeypatch, proxy.format(site.server_port))
    status, _, errors = cli("crawl", site.url)
    assert (status, errors.count("\n"), site.requests) == (1, 1, [])
    assert "the proxy" in errors and "SECRET" not in errors
