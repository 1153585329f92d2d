"""Which requests `judge listen` accepts, where it listens, and how it stops."""

import os
import signal
import socket
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest
from listening import HEADERS, listening, payload
from support import JUDGE, MB, PATIENCE_S, linux_only, needs

from judge.files.atomic_write import locked_folder

JSON = {"Content-Type": "application/json"}


def has_ipv6():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        return False
    return True


def test_web_pages_are_refused_and_extensions_are_accepted(contest, listener):
    origins = ["https://judge.example", "http://localhost", "null", "", "file://"]
    refused = [JSON | {"Origin": each} for each in origins]
    refused += [JSON | {"Host": each} for each in ("judge.example", "localhost.judge.example:80")]
    refused += [{}, {"Content-Type": "text/plain; application/json"}]
    for headers in refused:
        assert listener.request(payload("X. Refused"), headers).status == 403
    preflight = listener.request(None, {"Origin": "https://judge.example"}, "OPTIONS")
    assert preflight.status == 403
    assert preflight.getheader("Access-Control-Allow-Origin") is None
    accepted = [HEADERS, JSON | {"Origin": "moz-extension://1a-2b", "Host": "localhost:1"}]
    accepted.append({"Content-Type": "Application/JSON; charset=utf-8"})
    for letter, headers in zip("ABC", accepted, strict=True):
        assert listener.request(payload(f"{letter}. Sum"), headers).status == 202
    assert listener.stop().stderr.count("it comes from a web page") == 1
    assert sorted(os.listdir(contest.path)) == ["A", "B", "C"]


@pytest.mark.slow
def test_malformed_and_oversized_requests_are_refused(contest, listener):
    bodies = [b"", b"{", b"\xff", b"[]", b"{}", b'{"name": 1}', b"[" * 1_000_000, b"1" * 100_000]
    bodies += [payload(tests=each) for each in ("x", [1], [{"input": "1"}])]
    bodies.append(payload(tests=[{"input": "1", "output": "1"}] * 1001))
    for body in bodies:
        assert listener.request(body).status == 400
    for length, status in ((32 * MB + 1, 413), (-1, 411), ("x", 411), ("9" * 5000, 411)):
        # No body is sent, so the reply cannot have waited for one.
        assert listener.request(None, JSON | {"Content-Length": str(length)}).status == status
    assert listener.request(None, method="GET").status == 405
    for garbage in (b"\x16\x03\x01\0\r\n\r\n", b"POST / HTTP/1.1\r\n" + b"a: b\r\n" * 500):
        with listener.connect() as connection:
            connection.sendall(garbage)
    large = payload(tests=[{"input": "1" * 31 * MB, "output": "1"}])
    assert listener.folder_for(large) == "A"
    assert "over the limit of 32MB" in listener.stop().stderr
    assert os.listdir(contest.path) == ["A"]


@pytest.mark.slow
def test_stalled_clients_block_neither_other_clients_nor_ctrl_c(listener):
    start = b"POST / HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    with ExitStack() as stack:
        for number in range(100):
            connection = stack.enter_context(listener.connect())
            connection.sendall([b"", start, start + b"Content-Length: 99\r\n\r\n{"][number % 3])
        assert listener.folder_for(payload()) == "A"
        listener.stop()


@pytest.mark.slow
@pytest.mark.parametrize("stop_signal", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_replies_come_before_the_work_and_no_accepted_problem_is_lost(
    contest, listener, stop_signal
):
    letters = "ZYXABC"
    # The listener cannot save anything while the folder is locked.
    with locked_folder(contest.path):
        for letter in letters:
            problem = payload(f"{letter}. Sum", batch={"id": "round", "size": 6})
            assert listener.request(problem).status == 202
        listener.process.send_signal(stop_signal)
        assert os.listdir(contest.path) == []
    assert listener.process.wait(PATIENCE_S) == 130
    starts = [line.partition("/solutions")[0] for line in listener.process.stdout]
    assert starts == [f"[{number}/6] {letter}" for number, letter in enumerate(letters, 1)]
    assert sorted(os.listdir(contest.path)) == sorted(letters)


@pytest.mark.slow
def test_problems_are_saved_when_nothing_can_be_printed(contest, listener):
    listener.process.stdout.close()
    listener.process.stderr.close()
    for letter in "AB":
        assert listener.request(payload(f"{letter}. Sum", tests=[])).status == 202
    listener.process.send_signal(signal.SIGHUP)
    listener.process.wait(PATIENCE_S)
    assert sorted(os.listdir(contest.path)) == ["A", "B"]


@pytest.mark.slow
@linux_only
@pytest.mark.skipif(not has_ipv6(), reason="needs IPv6")
def test_it_listens_on_both_loopback_addresses_and_no_other(listener):
    assert listener.request(payload(), host="::1").status == 202
    tables = Path("/proc/net/tcp").read_text() + Path("/proc/net/tcp6").read_text()
    rows = [line.split() for line in tables.splitlines()]
    addresses = {row[1] for row in rows if row[3] == "0A"}
    ours = {each[:-5] for each in addresses if each.endswith(f":{listener.port:04X}")}
    assert ours == {"0100007F", "0" * 24 + "01000000"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("host", "family"), [("127.0.0.1", socket.AF_INET), ("::1", socket.AF_INET6)]
)
def test_a_port_that_is_in_use_is_an_error(contest, host, family):
    if family == socket.AF_INET6 and not has_ipv6():
        pytest.skip("needs IPv6")
    with socket.create_server((host, 0), family=family) as other:
        done = contest.judge("listen", "--port", other.getsockname()[1])
    assert done.returncode == 2
    assert "another program is using it" in done.stderr


@pytest.mark.slow
@needs("unshare")
@needs("ip")
def test_default_ports_on_a_machine_without_ipv6(contest):
    """Use a new network namespace, in which no other program has the extension's ports."""
    set_up = "ip link set lo up && ip address flush dev lo to ::1"
    namespace = ["unshare", "--user", "--map-root-user", "--net", "sh", "-c"]
    if subprocess.run([*namespace, set_up], capture_output=True).returncode:
        pytest.skip("needs network namespaces")
    command = [*namespace, f'{set_up} && exec "$@"', "sh", *JUDGE]
    with listening(contest, (), command=command) as first:
        enter = ["nsenter", f"--target={first.process.pid}", "--user", "--net"]
        with listening(contest, (), command=[*enter, "--preserve-credentials", *JUDGE]) as second:
            assert (first.port, second.port) == (6174, 4244)
            assert "port 6174 is in use" in second.start_notes
            assert "Custom ports" not in first.start_notes + second.start_notes
