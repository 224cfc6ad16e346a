"""Real runs of Shop, with its lock and without."""

import json

import pytest
from support.command import BINARY
from support.comparisons import compare, metric
from support.live import started
from support.tools import REPOSITORY, jdk_output, jdk_tool

EXAMPLE = REPOSITORY / "examples/shop"
OPERATION = ["--operation", "shop.Request", "--skip", "2s"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("shop")


@pytest.fixture(scope="module")
def found(folder):
    """Unpaced, seven workers always queue for the lock, however busy the machine is."""
    jdk_output(21, "javac", "-d", folder / "classes", *EXAMPLE.glob("src/shop/*.java"))
    run = f"cd '{folder}' && '{EXAMPLE}/under-load' -Dshop.hotspot=false"
    commands = ["--before-cmd", run, "--after-cmd", f"{run} -Dshop.lock=false"]
    flags = ["--runs", "3", "--keep", folder / "runs", "--metric", "p95", "--json"]
    environment = {
        "PATH": f"{jdk_tool(21, 'java').parent}:/usr/bin:/bin",
        "LOAD_SECONDS": "4",
        "LOAD_RATE": "0",
    }
    with started(BINARY, "compare", *commands, *OPERATION, *flags, env=environment) as jheft:
        stdout, stderr = jheft.popen.communicate(timeout=200)
    assert jheft.popen.returncode == 0, stderr
    return json.loads(stdout)


def test_paying_outside_the_lock_is_better(found):
    assert found["verdict"] == "better", found
    assert metric(found, "p95")["before"] > 7 * 20e6 * 0.9
    assert metric(found, "throughput")["change"] > 0


def test_the_lock_accounts_for_it(found):
    lock = next(it for it in found["moves"] if it["profile"] == "lock")
    assert "shop.Checkout.placeOrder" in lock["name"]
    assert lock["after"] < lock["before"] / 100
    assert not lock["noise"]


@pytest.mark.usefixtures("found")
def test_one_run_against_another_of_the_same_code(folder):
    first, second, _ = sorted(folder.glob("runs/before*"))
    assert compare([first], [second], *OPERATION)["verdict"] == "inconclusive"
