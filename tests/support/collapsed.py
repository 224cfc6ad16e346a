"""Reads collapsed stacks."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Profile:
    stacks: Counter[tuple[str, ...]]
    notes: str = field(default="", compare=False)

    @staticmethod
    def parse(text: str, notes: str = "") -> "Profile":
        stacks: Counter[tuple[str, ...]] = Counter()
        for line in text.splitlines():
            frames, weight = line.rsplit(" ", 1)
            stacks[tuple(frames.split(";"))] += int(weight)
        return Profile(stacks, notes)

    @property
    def total(self) -> int:
        return self.stacks.total()

    def under(self, frame: str) -> int:
        """The weight of the stacks that pass through a frame."""
        return sum(weight for stack, weight in self.stacks.items() if frame in stack)

    def at(self, sites: Iterable[str]) -> dict[str, int]:
        return {site: self.under(site) for site in sites}

    def roots(self) -> Counter[str]:
        return self._by_frame(0)

    def leaves(self) -> Counter[str]:
        return self._by_frame(-1)

    def _by_frame(self, index: int) -> Counter[str]:
        weights: Counter[str] = Counter()
        for stack, weight in self.stacks.items():
            weights[stack[index]] += weight
        return weights
