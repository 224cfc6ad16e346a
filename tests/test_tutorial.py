"""Runs the commands in docs/tutorial.md in one shell, with fewer and shorter runs."""

import re
import socket

import pytest
from support.command import BINARY
from support.live import started
from support.tools import REPOSITORY, jdk_tool

TUTORIAL = (REPOSITORY / "docs/tutorial.md").read_text()
COMMANDS = re.findall(r"^\$ ((?:.*\\\n)*.*)", TUTORIAL, re.MULTILINE)
SEPARATOR = "\f"

# A part of a command, and what the tutorial reads in its output.
ANSWERS = {
    "jheft report shop.jfr": ["Checkout.placeOrder", "Spelling.distance"],
    "view hot-methods": ["Spelling.distance"],
    "view allocation-by-site": ["StringBuilder", "Spelling.distance"],
    "-p alloc": ["PriceExport.render"],
    "view contention-by-site": ["Checkout.placeOrder"],
    "view socket-reads-by-host": ["localhost"],
    "view gc-pauses": ["Total Pause Time"],
    "--tree": ["Catalog.search", "Spelling.distance"],
    "jheft threads": ["Checkout$Ledger", "shop-worker-", "PaymentClient.charge"],
    "jheft heap": ["LinkedHashMap", "Visits.SNAPSHOTS"],
    "--keep lock": ["Checkout.placeOrder"],
    "--keep search": ["Spelling.distance"],
    "cat investigation.md": ["Checkout is slow", "Search is slow", "p95"],
    "--before cold.jfr": ["inconclusive"],
    "--before debugged.jfr": ["inconclusive", "debugger"],
    "--before lock/before-1.jfr": ["inconclusive"],
}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    settings, *commands = COMMANDS
    quick = f"export PORT={free_port()} RUNS=2 LOAD_SECONDS=4 WARM_UP=3"
    assert re.findall(r"\w+=", settings) == re.findall(r"\w+=", quick)

    programs = tmp_path_factory.mktemp("bin")
    (programs / "jheft").symlink_to(BINARY)
    environment = {
        "PATH": f"{programs}:{jdk_tool(25, 'java').parent}:/usr/bin:/bin",
        "TMPDIR": str(tmp_path_factory.mktemp("tutorial")),
    }
    # A failure must not leave Shop running.
    script = (
        f"set -e; trap 'kill $(jobs -p) 2>/dev/null || true' EXIT; cd '{REPOSITORY}'; {quick}\n"
    )
    script += f"\nprintf '{SEPARATOR}'\n".join(commands)
    with started("bash", "-c", f"exec 2>&1\n{script}", env=environment) as shell:
        output, _ = shell.popen.communicate(timeout=400)
    assert shell.popen.returncode == 0, output
    return dict(zip(commands, output.split(SEPARATOR), strict=True))


@pytest.mark.parametrize("part", ANSWERS)
def test_a_command_shows_what_the_tutorial_says(outputs, part):
    output = next(output for command, output in outputs.items() if part in command)
    for answer in ANSWERS[part]:
        assert answer in TUTORIAL
        assert answer.lower() in output.lower(), output
