"""The table's generator, against an index served on this machine."""

import json
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from scripts import update_metapackages as script


@pytest.fixture
def index(tmp_path, monkeypatch):
    releases = {
        "nixl": {
            "1.0": ["nixl-cu12>=1.0", "numpy"],
            "1.1": ["nixl-cu12>=1.1"],
            "2.0": ["nixl_cu12==2.0; extra == 'cu12'"],
            "3.0rc1": [],
        },
        "nixl-cu12": {"1.0": [], "2.0": []},
    }
    for name, versions in releases.items():
        (folder := tmp_path / name).mkdir()
        for version, requires in versions.items():
            with zipfile.ZipFile(
                folder / f"{name.replace('-', '_')}-{version}-py3-none-any.whl", "w"
            ) as wheel:
                wheel.writestr(
                    "a.dist-info/METADATA", "".join(f"Requires-Dist: {r}\n" for r in requires)
                )
    monkeypatch.setattr(script, "FAMILIES", {"nixl": script.FAMILIES["nixl"]})
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("PIP_INDEX_URL", f"http://127.0.0.1:{server.server_port}/")
        yield server
        server.shutdown()


def test_like_releases_share_a_row(index, tmp_path):
    table = tmp_path / "table.json"
    assert script.main(["--table", str(table)]) == 0
    family = json.loads(table.read_text())["nixl"]
    assert family["releases"] == {"1.0 1.1": {"-": "nixl-cu12>=$"}, "2.0": {"cu12": "nixl-cu12==$"}}
    assert family["backend-releases"] == {"nixl-cu12": "1.0 2.0"}


def test_network_error_leaves_the_table_alone(index, tmp_path):
    (table := tmp_path / "table.json").write_text("before")
    index.shutdown()
    index.server_close()
    assert script.main(["--table", str(table)]) == 2
    assert table.read_text() == "before"
