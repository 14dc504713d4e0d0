"""What is installed."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.helpers import ROOT, papers, statuses


def test_the_wheel_runs_outside_the_checkout(server):
    from hatchling.builders.wheel import WheelBuilder

    [wheel] = WheelBuilder(str(ROOT)).build(directory="dist", versions=["standard"])
    shutil.unpack_archive(wheel, "site", "zip")
    installed = {path.name.partition("-")[0] for path in Path("site").iterdir()}
    assert installed == {"extractor", "abstract_extractor"}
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
