"""The package as users get it: built, installed elsewhere, and run without the checkout or a network."""

import json
import os
import shutil
import site
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_copy_works_offline(tmp_path, route):
    source, target = tmp_path / "source", tmp_path / "site"
    for name in ("modeling_discre", "discre_cli", "dataset_scripts", "training"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("setup.py", "pyproject.toml", "README.md", "LICENSE", "NOTICE", ".gitignore"):
        shutil.copy(ROOT / name, source)
    if route == "wheel":
        run(sys.executable, "-m", "build", "--no-isolation", cwd=source)  # by way of the source archive
        (package,) = source.glob("dist/*.whl")
    else:
        identity = ("-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false")
        for command in (["init"], ["add", "."], [*identity, "commit", "-m", "Copy"]):
            run("git", *command, cwd=source)
        package = f"git+{source.as_uri()}"
    options = ("--no-deps", "--no-index", "--no-build-isolation", "--target", target)
    run(sys.executable, "-m", "pip", "install", *options, package)
    shutil.rmtree(source)
    assert {path.name for path in target.iterdir() if "." not in path.name} == {"bin", "discre_cli", "modeling_discre"}

    # -S leaves out the hook by which the checkout is installed.
    environment = {
        **os.environ,
        "PYTHONPATH": os.pathsep.join([str(target), *site.getsitepackages()]),
        "HF_HUB_OFFLINE": "1",
        "HF_HOME": str(tmp_path / "empty"),
    }
    command = (
        sys.executable,
        "-S",
        target / "bin" / "discre",
        "parse",
        "--text",
        "I skipped the gym cuz my knee hurts",
    )
    output = ("-o", "report.html") if route == "git" else ()
    printed = run(*command, *output, cwd=tmp_path, env=environment)
    if output:
        assert "Cause" in (tmp_path / "report.html").read_text(encoding="utf-8")
    else:
        assert json.loads(printed)["relations"][0]["sense"].startswith("Contingency")
