"""After a failed call: wait, give up on its case, or give up on the endpoint."""

import time
from dataclasses import dataclass

from evals_lie.errors import CaseError, log
from evals_lie.llm.abandoning import pause
from evals_lie.llm.pacing import Pacer
from evals_lie.llm.responses import Failure

OUTAGE_SECONDS, RATE_LIMIT_SECONDS = 45.0, 150.0  # With no answer to any call.
CASES_LOST_IN_A_ROW, MOST_PASSED_OVER = 3, 6


class Gone(Exception):
    """No call is likely to get an answer soon."""


@dataclass
class Tries:
    """One request's waits that are left, and the run's answers when it last failed."""

    backoff: list[float]
    answers: int | None = None
    passed_over: int = 0


class Patience:
    def __init__(self, timeout: float, longest_wait: float) -> None:
        self.pacer = Pacer()
        self._timeout, self._longest_wait = timeout, longest_wait
        self._answers = 0
        # Since the last answer: when a call first failed, and the cases given up.
        self._failing_since: float | None = None
        self._lost = 0
        self._noted: set[int] = set()
        self._retry = "", 0.0

    @property
    def waiting(self) -> str:
        cause, until = self._retry
        left = until - time.monotonic()
        return f"{cause}; trying again in {left:.0f} s" if left > 0 else ""

    def answered(self) -> None:
        self.pacer.answered()
        self._failing_since, self._lost, self._answers = None, 0, self._answers + 1

    def wait_or_give_up(self, failure: Failure, started: float, tries: Tries) -> None:
        if not (failure.transient or failure.timed_out):
            raise CaseError(failure.message)
        if (asked := failure.retry_after or 0) > self._longest_wait:
            too_long = f"The server asks for a wait of {asked:.0f} s, which is too long"
            raise self._give_up(f"{failure.message}. {too_long}", hopeless=True)
        limited = failure.status in (402, 429)
        hopeless = self._has_lasted(failure, limited)
        never_up = failure.unreachable and not self._answers
        # If others are answered between its tries, the fault is this request's own.
        tries.passed_over += tries.answers not in (None, self._answers) and not limited
        tries.answers = self._answers
        alone = never_up or not failure.server_wide

        if never_up and not tries.backoff:
            raise Gone(failure.message)
        spent = (alone and not tries.backoff) or tries.passed_over >= MOST_PASSED_OVER
        if hopeless or failure.timed_out or spent:
            raise self._give_up(failure.message, hopeless)
        if alone:
            pause(self._announce(failure, max(tries.backoff.pop(0), asked)))
        else:
            wait = self.pacer.refused(started, failure.retry_after, limited)
            self._announce(failure, wait)

    def _has_lasted(self, failure: Failure, limited: bool) -> bool:
        now = time.monotonic()
        since = self._failing_since = self._failing_since or now
        if failure.timed_out:
            return now - since >= 1.5 * self._timeout  # So, the third round of them.
        return now - since >= (RATE_LIMIT_SECONDS if limited else OUTAGE_SECONDS)

    def _announce(self, failure: Failure, wait: float) -> float:
        self._retry = failure.message, time.monotonic() + wait
        if failure.status not in self._noted:  # Once a run, and not once a call.
            self._noted.add(failure.status)
            log.warning("%s; trying again in %.1f s", failure.message, wait)
        return wait

    def _give_up(self, message: str, hopeless: bool) -> Exception:
        self._lost += 1
        if not hopeless or self._lost < CASES_LOST_IN_A_ROW:
            return CaseError(message)
        self._failing_since, self._lost = None, 0  # The console goes on, and may retry.
        return Gone(message)
