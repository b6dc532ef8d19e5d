"""What is known so far about one graph."""

import threading

from fbtool.sparse import Ints


class Incumbent:
    """The largest independent set found and the least bound proved. Any thread may improve them."""

    def __init__(self, members: Ints, upper: int) -> None:
        self.members = members
        self.upper = upper
        self._lock = threading.Lock()

    @property
    def lower(self) -> int:
        return len(self.members)

    @property
    def exact(self) -> bool:
        return self.lower == self.upper

    def offer(self, members: Ints) -> None:
        with self._lock:
            if len(members) > self.lower:
                self.members = members

    def cap(self, upper: int) -> None:
        with self._lock:
            self.upper = min(self.upper, upper)
