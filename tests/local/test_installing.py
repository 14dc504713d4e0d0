"""A first run on a machine that lacks something."""

import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from extractor.files.stored import write_json
from tests.helpers import ROOT, papers, write

PLATFORMS = {
    ("linux", "x86_64", "6.1.0-37-amd64"): {"xllamacpp", "ray"},
    ("linux", "aarch64", "5.15.0+"): {"xllamacpp", "ray"},
    ("win32", "AMD64", "11"): {"xllamacpp", "ray"},
    ("win32", "ARM64", "11"): set(),
    ("darwin", "arm64", "24.1.0"): {"xllamacpp", "ray"},
    ("darwin", "x86_64", "22.6.0"): {"xllamacpp"},
    ("darwin", "x86_64", "21.6.0"): set(),
}


@pytest.mark.parametrize("platform", PLATFORMS, ids=" ".join)
def test_what_has_no_wheel_is_not_required(platform):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    wanted = map(Requirement, project["dependencies"] + project["optional-dependencies"]["ray"])
    keys = ("sys_platform", "platform_machine", "platform_release")
    machine = dict(zip(keys, platform, strict=True))
    assert {r.name for r in wanted if r.marker and r.marker.evaluate(machine)} == PLATFORMS[
        platform
    ]


def test_a_message_installs_only_what_the_project_requires():
    project = (ROOT / "pyproject.toml").read_text(encoding="utf-8")
    source = "".join(p.read_text(encoding="utf-8") for p in (ROOT / "extractor").rglob("*.py"))
    named = re.findall(r'pip install "?([^"`]+)', source)
    assert "." in named
    assert [name for name in named if name != "." and f'"{name};' not in project] == []


def test_without_llama_cpp_a_hosted_model_works_and_the_embedded_one_says_why(
    cli, server, monkeypatch
):
    monkeypatch.setitem(sys.modules, "xllamacpp", None)
    assert "needs xllamacpp" in cli("run", papers(1)).err
    cli.ok("run", *server.flags)


@pytest.mark.parametrize(
    ("on_import", "advice"),
    [
        ("raise ImportError('libgomp.so.1: cannot open shared object file')", "libgomp1"),
        ("raise ImportError('DLL load failed while importing xllamacpp')", "Visual C++"),
        ("raise ImportError('libother.so: cannot open')", "cannot start here"),
        (
            "import os; os._exit(-1073741795) if os.name == 'nt' else os.kill(os.getpid(), 4)",
            "AVX2",
        ),
    ],
)
def test_what_the_machine_lacks_is_named(cli, monkeypatch, on_import, advice):
    monkeypatch.setenv("PYTHONPATH", str(Path(write("site/xllamacpp.py", on_import)).parent))
    ran = cli("run", papers(1), "--model", f"local:{write('any.gguf', 'weights')}")
    assert (ran.code, advice in ran.err, "damaged" in ran.err) == (2, True, False)


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_a_python_that_is_too_old_makes_no_environment(monkeypatch):
    write("site/sitecustomize.py", "import sys; sys.version_info = (3, 9, 6)")
    write("pyproject.toml", "")
    monkeypatch.setenv("PYTHONPATH", "site")
    command = ["make", "-f", ROOT / "Makefile", f"PYTHON={sys.executable}", "run"]
    ran = subprocess.run(command, capture_output=True, text=True, check=False)
    assert ("3.11 or later is needed" in ran.stderr, Path(".venv").exists()) == (True, False)


def test_a_file_that_a_scanner_holds_for_a_moment_is_written(monkeypatch):
    replace, faults = Path.replace, [PermissionError(13, "Access is denied")] * 2

    def held(*arguments):
        if faults:
            raise faults.pop()
        return replace(*arguments)

    monkeypatch.setattr(Path, "replace", held)
    write_json(Path("a.json"), {})
    assert Path("a.json").exists()
