"""Write a gate that errors cannot fool.

A gate is the step in CI that stops a release when too few test cases pass. You
get one result for each case: "pass", "fail", or anything else, such as "timeout"
or "". Anything else is an error: the case was never graded, and might have gone
either way.

min_pass is the share of all the cases that must pass, such as 0.75. Exactly
that share is enough. Return the exit code:

    0  enough cases pass, even if every error was really a fail
    1  too few pass, even if every error was really a pass
    2  could not measure: the errors could tip it, or there are no cases

Check it: python 04_practice 6
"""


def gate(results: list[str], min_pass: float) -> int:
    # TODO: if the model is down, nothing fails, and this ships the release.
    failed = results.count("fail")
    return 0 if failed <= (1 - min_pass) * len(results) else 1
