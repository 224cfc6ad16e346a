"""How `jheft open` hands its address to the browser."""

import os
import stat
import subprocess
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest
from support.command import BINARY
from support.live import wait_until
from support.tools import SHOP


@pytest.fixture
def opened(tmp_path):
    """The server, its address, and the argument that the desktop's launcher was given."""
    launcher, told = tmp_path / "xdg-open", tmp_path / "told"
    launcher.write_text(f'#!/bin/sh\necho "$@" > {told}\n')
    launcher.chmod(0o755)
    variables = os.environ | {"HOME": str(tmp_path), "PATH": str(tmp_path)}
    command = [BINARY, "open", SHOP]
    with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().strip()
            wait_until(lambda: told.exists() and told.read_text())
            yield server, url, Path(told.read_text().strip())
        finally:
            server.kill()


def test_the_token_is_in_a_private_file_until_it_is_used(opened):
    _, url, page = opened
    assert url.partition("token=")[2] not in str(page)
    assert stat.S_IMODE(page.stat().st_mode) == 0o600
    assert f'content="0; url={url}"' in page.read_text()
    build_opener(ProxyHandler({})).open(url).close()
    assert not page.exists()


def test_the_file_goes_with_the_server(opened):
    server, _, page = opened
    assert page.exists()
    server.terminate()
    server.wait()
    assert not page.exists()
