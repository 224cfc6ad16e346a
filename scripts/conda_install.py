"""Install conda-forge packages into a folder, on a machine that has no conda client."""

import argparse
import asyncio
import os
from pathlib import Path

from rattler import VirtualPackage, install, solve


async def create_environment(prefix: Path, specs: list[str]) -> None:
    records = await solve(["conda-forge"], specs, virtual_packages=VirtualPackage.detect())
    await install(records, prefix, show_progress=False)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path)
    parser.add_argument("specs", nargs="+", metavar="spec")
    arguments = parser.parse_args()
    asyncio.run(create_environment(arguments.prefix, arguments.specs))
    # Rattler's threads may still call into Python while it shuts down, which aborts the process.
    os._exit(0)
