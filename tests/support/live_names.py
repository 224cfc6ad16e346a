"""Gives a JVM a name that no other process on the machine has."""

from pathlib import Path
from uuid import uuid4
from zipfile import ZipFile

from support.jvms import Jvms


def unique_name() -> str:
    return f"app{uuid4().hex}"


def resident_jar(jvms: Jvms, jar: Path) -> Path:
    with ZipFile(jar, "w") as archive:
        archive.writestr("META-INF/MANIFEST.MF", "Main-Class: Resident\n")
        for file in jvms.classes.glob("*.class"):
            archive.write(file, file.name)
    return jar
