"""Takes a recording apart."""

from pathlib import Path


def split_into_chunks(recording: bytes, folder: Path) -> list[Path]:
    paths: list[Path] = []
    while recording:
        size = int.from_bytes(recording[8:16], "big")
        paths.append(folder / f"{len(paths)}.jfr")
        paths[-1].write_bytes(recording[:size])
        recording = recording[size:]
    return paths
