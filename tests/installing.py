"""Holdback installed away from the checkout."""

import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.isolation import CHECKOUT


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def install(requirement, folder):
    """A new environment with only Holdback in it, which borrows the libraries of this one."""
    venv.create(folder, symlinks=True)
    libraries = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
    # Python does not read the .pth files of a folder added this way, so the checkout stays out of reach.
    (libraries / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    options = ["--no-deps", "--no-build-isolation", "--no-compile", "--ignore-installed"]
    run(folder / "bin" / "python", "-m", "pip", "install", *options, requirement, cwd=folder)
    return folder / "bin" / "holdback", libraries / "reviewapp"


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    """The `holdback` program and the `reviewapp` folder of a wheel that was built from the checkout."""
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, CHECKOUT)
    return install(next(folder.glob("*.whl")), folder / "environment")
