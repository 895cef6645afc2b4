from hypothesis import given, settings
from hypothesis import strategies as st
from pathspec import GitIgnoreSpec

from nixl_checks.formats.patterns import matcher

NAMES = st.sampled_from(["a", "ab", "ba", "a.md", ".md", "b"])
OPTIONAL = [st.sampled_from(["", sign]) for sign in "/*"]
PATTERNS = st.tuples(*OPTIONAL, NAMES, *reversed(OPTIONAL)).map("".join)


@settings(max_examples=500)
@given(
    st.lists(PATTERNS, min_size=1, max_size=3),
    st.lists(NAMES, min_size=1, max_size=3).map("/".join),
)
def test_plain_patterns_match_as_pathspec_does(patterns, path):
    assert matcher(tuple(patterns))(path) == GitIgnoreSpec.from_lines(patterns).match_file(path)
