"""Decides where each thing that was read goes, and accounts for what goes nowhere."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from fast_memory_cli.importers.records import LeftOut, Read, Record, Refused

_REFUSALS_KEPT = 1_000


@dataclass
class Report:
    announce: Callable[[Refused], None]
    refused_count: int = 0
    refused: list[Refused] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)

    def refuse(self, refused: Refused) -> None:
        self.announce(refused)
        self.refused_count += 1
        if len(self.refused) < _REFUSALS_KEPT:
            self.refused.append(refused)

    def accepted(
        self, reads: Iterable[Read], destinations: Mapping[str | None, str], *, extract: bool
    ) -> Iterator[tuple[str, Record]]:
        for read in reads:
            if isinstance(read, Refused):
                self.refuse(read)
            elif isinstance(read, LeftOut):
                self.left_out[read.reason] += 1
            elif read.user_id in destinations:
                if extract and read.from_chat:
                    read.fields["extraction"] = "pending"
                yield destinations[read.user_id], read
            elif read.user_id is None:
                self.refuse(Refused(read.label, "names no user: import such records from a file of their own"))
            else:
                self.left_out["records of other users"] += 1
