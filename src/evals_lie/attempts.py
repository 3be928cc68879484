"""Call code that a user wrote, so that its faults become one case's error."""

import inspect
from collections.abc import Callable

from evals_lie.errors import CaseError, EvalError
from evals_lie.outcome import Outcome, Result


def require_repeats(repeats: int) -> None:
    if not 1 <= repeats <= 100:
        raise EvalError(f"--repeats is {repeats}. Give 1 to 100.")


def attempt(check: Callable[[], object], name: str = "the check") -> Result:
    """Run a check. Anything but a clear pass or fail is an error."""
    try:
        value = check()
    except EvalError:
        raise
    except Exception as error:
        return as_error(error, name)
    if isinstance(value, Result):
        return value
    if type(value).__name__ in ("bool", "bool_"):  # NumPy's too.
        return Result.of(bool(value), "" if value else f"{name} returned False")
    return as_error(wrong_type(value, name, "True or False"), name)


def as_error(error: Exception, name: str) -> Result:
    if isinstance(error, CaseError):
        return Result(Outcome.ERROR, str(error))
    return Result(Outcome.ERROR, f"{name} raised {type(error).__name__}: {error}")


def wrong_type(value: object, name: str, wanted: str) -> CaseError:
    if inspect.iscoroutine(value):
        value.close()
        return CaseError(
            f"{name} returned a coroutine; only a system or a judge may be async"
        )
    return CaseError(f"{name} returned {type(value).__name__}, not {wanted}")
