"""What `dir` shows of each public package."""

import importlib
import re

import pytest

from support import ROOT

PACKAGES = [
    "mutant_env",
    "mutant_env.wasteland",
    "mutant_env.open_spiel",
    "mutant_agents",
    "mutant_experiments",
]


@pytest.mark.parametrize("package_name", PACKAGES)
def test_dir_lists_the_documented_names_and_no_others(package_name):
    api_page = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    documented = set(re.findall(rf"`{re.escape(package_name)}\.(\w+)`", api_page))
    if package_name == "mutant_env":
        documented.add("wasteland")  # The page lists its members, as `mutant_env.wasteland.Game`.
    package = importlib.import_module(package_name)
    for name in documented:
        getattr(package, name)  # This imports any private module that is loaded lazily.
    assert set(dir(package)) == documented
