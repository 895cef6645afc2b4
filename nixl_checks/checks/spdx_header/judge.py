"""Judges a set of headers under one policy."""

from collections.abc import Iterator

from nixl_checks.checks.spdx_header.dates import Dates
from nixl_checks.checks.spdx_header.header import Header, Notice
from nixl_checks.checks.spdx_header.policy import Policy
from nixl_checks.checks.spdx_header.years import Years
from nixl_checks.facts.view import View
from nixl_checks.formats.patterns import matcher
from nixl_checks.model.finding import Finding, Outcome, Place, Skipped

_NO_HOLDER = "no holder is common enough to be taken for ours; set `holders` in [spdx-header]"


class Judge:
    def __init__(self, view: View, headers: dict[str, Header]) -> None:
        self._view = view
        self._headers = headers
        self._requires = matcher(tuple(view.options.get("require", ())))
        self._dates = Dates(view)
        self._year = self._dates.this_year

    def doubts(self, policy: Policy) -> list[str]:
        """The files whose verdict depends on who our holder is."""
        years = {
            path: [notice.years for notice in header.notices if notice.years]
            for path, header in self._headers.items()
        }
        self._dates.look_up(
            [p for p, all_ in years.items() if any(y.latest < self._year for y in all_)]
        )
        return [
            path
            for path, all_ in years.items()
            if self._is_required(path)
            or any(
                y.problem(self._dates.last_possible_year) or y.latest < self._dates.year_of(path)
                for y in all_
            )
        ]

    def outcomes(self, policy: Policy) -> Iterator[Outcome]:
        behind = {}
        for path, header in self._headers.items():
            ours = [(notice, notice.years) for notice in policy.ours(header) if notice.years]
            yield from self._missing(path, policy, has_copyright=bool(ours))
            invalid = [each for pair in ours for each in self._invalid(*pair)]
            yield from invalid
            # In the exact form a range counts by its end, even a reversed one.
            latest = [y.numbers[-1] if policy.exact_form else y.latest for _, y in ours]
            if ours and max(latest) < self._year and (policy.exact_form or not invalid):
                first_holder = [pair for pair in ours if pair[0].holder == ours[0][0].holder]
                behind[path] = max(latest), max(first_holder, key=lambda pair: pair[1].latest)
        self._dates.look_up(list(behind))
        for path, (year, (notice, years)) in behind.items():
            if year < self._dates.year_of(path):
                reason = self._dates.why_unknown(path)
                yield Skipped(path, reason) if reason else self._stale(notice, years)

    def without_holder(self, policy: Policy, doubts: list[str]) -> Iterator[Outcome]:
        for path in doubts:
            notices = self._headers[path].notices
            yield from self._missing(path, policy, has_copyright=bool(notices))
            if notices:
                yield Skipped(path, _NO_HOLDER)

    def _is_required(self, path: str) -> bool:
        return not self._headers[path].is_empty_file and self._requires(path)

    def _invalid(self, notice: Notice, years: Years) -> Iterator[Finding]:
        if problem := years.problem(self._dates.last_possible_year):
            yield Finding(
                "invalid-year",
                _place_of(notice, years),
                f"the copyright year {years.text} {problem}",
                f"write the years in rising order, ending no later than {self._year}",
            )

    def _stale(self, notice: Notice, years: Years) -> Finding:
        path = notice.place.path
        edit = years.brought_up_to(self._year, notice.offset)
        wanted = years.text[: edit.start - notice.offset - years.offset] + edit.text
        return Finding(
            "stale-year",
            _place_of(notice, years),
            f"the header says {years.text}, but the file {self._dates.last_edit(path)}",
            f"change the year to {wanted}",
            edits=() if years.is_reversed else (edit,),
            edition=self._dates.edition(path),
        )

    def _missing(self, path: str, policy: Policy, has_copyright: bool) -> Iterator[Finding]:
        header = self._headers[path]
        has_license = policy.has_license(header)
        if (has_copyright and has_license) or not self._is_required(path):
            return
        from nixl_checks.checks.spdx_header.inserting import insert_header, insert_license

        where = f"the first {policy.window} lines" if policy.window else "the leading comments"
        place = Place(path, header.notices[0].place.line if header.notices else 1)
        # A file with no header at all gets one finding, whose fix writes both lines.
        if not has_copyright and "missing-copyright" in self._view.rules:
            wanted = policy.copyright_lines(self._year) + [policy.license_line] * (not has_license)
            action = "correct our line, or add it beside the others" if header.notices else "add"
            yield Finding(
                "missing-copyright",
                place,
                f"{where} hold no {'well-formed ' * bool(header.notices)}copyright line"
                + (f" of {' or '.join(policy.holders)}" if policy.holders else ""),
                "\n".join([f"{action}, in a comment at the top of the file:", *wanted]),
                edits=self._view.facts(insert_header, path, policy, self._year) or (),
            )
        elif not has_license:
            yield Finding(
                "missing-license",
                place,
                f"{where} hold no licence line" + f" for {policy.license}" * bool(policy.license),
                f"add this comment line, or exclude a file under another licence:\n"
                f"{policy.license_line}",
                edits=self._view.facts(insert_license, path, policy) or (),
            )


def _place_of(notice: Notice, years: Years) -> Place:
    return notice.place._replace(column=years.offset + 1)
