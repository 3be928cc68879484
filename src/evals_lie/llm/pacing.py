"""What all the workers know of a model's health, so that they wait together."""

import random
import threading
import time

from evals_lie.llm.abandoning import pause

# When the server does not say how long. A rate limit may lift at any moment, and
# a long first pause would leave much of it unused.
FIRST_LIMIT_PAUSE, FIRST_OUTAGE_PAUSE, LONGEST_PAUSE = 0.1, 0.5, 5.0
WIDEST_GAP = 0.25


class Pacer:
    """Holds every call back after a refusal, then lets them start one by one."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._paused_at = self._open_at = self._next_start = 0.0
        self._pause = 0.0
        self._gap = 0.0  # Between two starts.
        self._answered_since_pause = 0

    def wait_for_turn(self) -> None:
        while True:
            with self._lock:
                now = time.monotonic()
                left = max(self._open_at, self._next_start) - now
                if left <= 0:
                    self._next_start = now + self._gap
                    return
            pause(min(left, 1) + random.uniform(0, self._gap))  # Not all at once.

    def answered(self) -> None:
        with self._lock:
            self._answered_since_pause += 1
            self._pause = 0.0
            self._gap *= 0.97

    def refused(
        self, started: float, retry_after: float | None, limited: bool
    ) -> float:
        """Returns the seconds until the next try."""
        with self._lock:
            now = time.monotonic()
            wait = retry_after or 0.0
            if started >= self._paused_at:  # Else the present pause already covers it.
                first = FIRST_LIMIT_PAUSE if limited else FIRST_OUTAGE_PAUSE
                self._pause = min(LONGEST_PAUSE, max(first, 1.3 * self._pause))
                wait = wait or self._pause * random.uniform(0.8, 1.2)
                # If few calls got through, then the server also minds bursts.
                widen = 1.35 if self._answered_since_pause < 3 else 1
                self._gap = min(WIDEST_GAP, max(0.004, widen * self._gap))
                self._paused_at, self._answered_since_pause = now, 0
            self._open_at = max(self._open_at, now + wait)
            return max(0.0, self._open_at - now)
