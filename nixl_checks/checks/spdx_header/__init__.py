"""Copyright years against git's dates, and the headers that files must have."""

from collections.abc import Iterator

from nixl_checks.checks.spdx_header.header import read_header
from nixl_checks.checks.spdx_header.holders import holder_changed, majority_holder, tracked_headers
from nixl_checks.checks.spdx_header.judge import Judge
from nixl_checks.checks.spdx_header.policy import read_policy
from nixl_checks.facts.view import View
from nixl_checks.model.finding import Finding, Outcome


def reads(path: str) -> bool:
    return True


def check_repository(view: View) -> Iterator[Outcome]:
    policy = read_policy(view.options)
    paths = view.paths() if view.only_new and holder_changed(view, policy) else view.targets()
    headers = {
        path: header for path in paths if (header := view.facts(read_header, path, policy.window))
    }
    judge = Judge(view, headers)
    if policy.holders:
        yield from judge.outcomes(policy)
    elif doubts := judge.doubts(policy):
        if holder := majority_holder(tracked_headers(view, policy.window)):
            note = f"; the holder '{holder}' was inferred from most headers"
            for outcome in judge.outcomes(policy._replace(holders=(holder,))):
                if isinstance(outcome, Finding):
                    outcome = outcome._replace(message=outcome.message + note)
                yield outcome
        else:
            yield from judge.without_holder(policy, doubts)
