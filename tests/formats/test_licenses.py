import pytest

from nixl_checks.formats.licenses import names_license


@pytest.mark.parametrize(
    ("expression", "wanted", "verdict"),
    [
        ("apache-2.0 */", "Apache-2.0", True),
        ("Apache-2.0-->", "Apache-2.0", True),
        ("(MIT OR Apache-2.0).", "Apache-2.0", True),
        ("Apache-2.0 WITH LLVM-exception", "Apache-2.0", True),
        ("GPL-2.0", "GPL-2.0-only", True),
        ("GPL-2.0+", "GPL-2.0-or-later", True),
        ("GPL-2.0+", "GPL-2.0-only", False),
        ("LGPL-2.0-only", "GPL-2.0-only", False),
        ("MIT-0", "MIT", False),
        ("LicenseRef-MIT", "MIT", False),
        ("(apache-2.0 or mit)", "MIT OR Apache-2.0", True),
        ("ISC OR (Zlib OR MIT) OR Apache-2.0", "MIT OR Apache-2.0", True),
        ("ISC AND (MIT OR Apache-2.0)", "MIT OR Apache-2.0", True),
        ("ISC AND MIT OR Apache-2.0", "MIT OR Apache-2.0", False),
        ("MIT AND Apache-2.0", "MIT OR Apache-2.0", False),
        ("Apache-2.0", "Apache-2.0 WITH LLVM-exception", False),
        ("( MIT OR", "MIT OR Apache-2.0", False),
    ],
)
def test_expressions(expression, wanted, verdict):
    assert names_license(expression, wanted) == verdict
