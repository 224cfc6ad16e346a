"""What is timed against what, and the targets. A new job is a new row."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Command:
    """A program named in run.py, and its arguments, in which REC stands for the recording."""

    program: str
    arguments: str
    recording: str
    once: bool = False


@dataclass(frozen=True)
class Job:
    ours: Command
    peer: Command
    min_speedup: float
    max_memory_share: float | None = None
    memory_peer: Command | None = None
    """Whose memory the share refers to, where that is not the peer's."""

    @property
    def commands(self) -> tuple[Command, Command, Command]:
        """Ours, the one that its time is compared with, and the one for its memory."""
        return self.ours, self.peer, self.memory_peer or self.peer


def jheft(arguments: str, recording: str = "large") -> Command:
    return Command("jheft", arguments, recording)


def jfr(arguments: str, recording: str = "large", once: bool = False) -> Command:
    return Command("jfr", arguments, recording, once)


def flame(profile: str, recording: str, speedup: float, memory: float | None = None) -> Job:
    # The converter's --cpu drops async-profiler's wall samples, but also every sample of the JDK's.
    cpu = "--cpu" if recording == "one-chunk" else ""
    options = {"cpu": cpu, "alloc": "--alloc --total"}[profile]
    return Job(
        jheft(f"flame REC -p {profile} --format collapsed", recording),
        Command("converter", f"{options} -o collapsed REC /dev/null", recording),
        speedup,
        memory,
    )


def view(name: str, speedup: float) -> Job:
    return Job(jheft(f"view {name} REC"), jfr(f"view {name} REC"), speedup, 0.15)


def print_json(recording: str) -> Job:
    arguments = "print --json REC"
    return Job(jheft(arguments, recording), jfr(arguments, recording, once=True), 10)


def tenfold(arguments: str) -> Job:
    """Ten copies hold no more distinct stacks than one, so memory should hardly grow."""
    return Job(jheft(arguments, "large-x10"), jheft(arguments), 1 / 10, 2)


SUITES = {
    "flame": [
        flame("cpu", "large", 20, 1 / 3),
        flame("alloc", "large", 10, 1 / 3),
        flame("cpu", "one-chunk", 10),
        flame("alloc", "one-chunk", 10),
        flame("cpu", "small", 10),
        flame("alloc", "small", 10),
    ],
    "top": [
        Job(jheft("top REC -p cpu"), jfr("view hot-methods REC"), 50, 0.15),
    ],
    "scaling": [
        tenfold("flame REC -p cpu --format collapsed"),
        tenfold("flame REC -p alloc --format collapsed"),
        tenfold("print --json --events jdk.ExecutionSample REC"),
    ],
    "summary": [
        Job(jheft("summary REC"), jfr("summary REC"), 10, 0.15, memory_peer=jfr("view gc REC")),
    ],
    "gc": [
        Job(jheft("gc REC"), jfr("view gc REC"), 40, 0.15),
    ],
    "views": [
        view("gc", 40),
        view("gc-pauses", 40),
        view("cpu-load", 40),
        view("allocation-by-thread", 40),
        view("tlabs", 40),
        view("recording", 40),
        view("hot-methods", 20),
        view("allocation-by-site", 20),
        view("exception-by-site", 20),
    ],
    "print": [
        print_json("large"),
        print_json("small"),
    ],
}
