"""What is installed, and what earlier releases stored."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import extractor
from tests.conftest import ROOT, papers, statuses
from tests.test_workbook import Papers


def test_the_wheel_runs_outside_the_checkout(server):
    from hatchling.builders.wheel import WheelBuilder

    [wheel] = WheelBuilder(str(ROOT)).build(directory="dist", versions=["standard"])
    shutil.unpack_archive(wheel, "site", "zip")
    assert {path.name.partition("-")[0] for path in Path("site").iterdir()} == {"extractor"}
    for name in (
        "local/adapter.npz",
        "py.typed",
        "prompts/tuned.txt",
        "schemas/clinical-trial.yaml",
    ):
        assert Path("site/extractor", name).exists()
    command = [sys.executable, "-m", "extractor", "run", papers(1), *server.flags]
    subprocess.run(command, check=True, env=os.environ | {"PYTHONPATH": "site"})
    assert statuses() == ["ok"]


@pytest.mark.parametrize("stored", sorted(ROOT.glob("tests/workspaces/*")), ids=lambda p: p.name)
def test_a_stored_workspace_opens_whole(cli, stored):
    """It has two answers, a stored edit, an alias, and an edit that is only in its workbook."""
    shutil.copytree(stored, "extracted")
    assert cli("refresh").code == 0
    assert [(row["Method"], row["Benchmarks"], row["Notes"]) for row in extractor.table()] == [
        ("Corrected", "Alias", None),
        ("Net2", "Bench2", "unread edit"),
    ]
    assert Papers().sheet["E2"].value == "Corrected"
