"""What an audit found, as its reports need it."""

from typing import NamedTuple

from nixl_checks.engine.replay import History
from nixl_checks.facts.versions.survey import Survey
from nixl_checks.formats.suppressions import Suppression
from nixl_checks.model.finding import Result


class Audit(NamedTuple):
    name: str
    description: str  # of what was read
    result: Result
    unused_suppressions: list[Suppression]
    surveys: list[Survey]
    history: History | None
