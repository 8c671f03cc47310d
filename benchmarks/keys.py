"""Names for whatever a benchmark keeps between runs, which change with anything that could change it."""

import ast
import hashlib
import os
import sys
import tomllib
from collections.abc import Iterator
from functools import cache
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

from benchmarks.paths import CHECKOUT

_PRODUCT = ("pipeline", "reviewapp")
# Every benchmark imports these. One only prints, and the files that the other names count as inputs.
_NO_EFFECT = ("benchmarks.figures", "benchmarks.paths")
_PLACES = ("HOLDBACK_HOME", "HOLDBACK_PROGRAMS")


def keyed(label: str, module: str = "", *inputs: object) -> str:
    """`label`, and a digest of what the thing so named depends on.

    That is the product's source with its prompts, its libraries and its variables; the `module` of the
    benchmarks that makes the thing, with what it imports; and `inputs`, where a path counts by its content.
    """
    code = sorted(_imported_by(module)) if module else []
    return f"{label}-{_digest(_product(), _variables(), *code, *inputs)}"


def keyed_by_files(label: str, *inputs: object) -> str:
    """For a thing that only these files and values make, with the libraries."""
    return f"{label}-{_digest(sys.version, _libraries(), _variables(), *inputs)}"


def _digest(*values: object) -> str:
    contents = (each.read_bytes() if isinstance(each, Path) else repr(each).encode() for each in values)
    return hashlib.sha256(b"".join(hashlib.sha256(each).digest() for each in contents)).hexdigest()[:12]


@cache
def _product() -> str:
    """Read once, so that one start of a benchmark stays in one instance."""
    paths = sorted(path for package in _PRODUCT for path in (CHECKOUT / package).rglob("[!.]*"))
    files = [path for path in paths if path.is_file() and path.parent.name != "__pycache__"]
    names = [path.relative_to(CHECKOUT).as_posix() for path in files]
    return _digest(sys.version, _libraries(), names, *files)


def _libraries() -> list[tuple[str, str]]:
    """The installed version of each dependency, direct or not. Development tools do not count."""
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    waiting, seen = [Requirement(each) for each in project["dependencies"]], set()
    versions = {}
    while waiting:
        if (wanted := waiting.pop()) in seen:
            continue
        seen.add(wanted)
        library = metadata.distribution(wanted.name)
        versions[library.name] = library.version
        waiting += [
            each
            for each in map(Requirement, library.requires or ())
            if not each.marker or any(each.marker.evaluate({"extra": name}) for name in ("", *wanted.extras))
        ]
    return sorted(versions.items())


def _variables() -> list[tuple[str, str]]:
    """The number of threads counts, since it changes a learner's weights and the time of its training."""
    return sorted(
        (name, value)
        for name, value in os.environ.items()
        if name.startswith(("HOLDBACK_", "OMP_NUM_THREADS")) and name not in _PLACES
    )


def _imported_by(module: str) -> set[Path]:
    """Its own file, and those of benchmarks/ and tests/ that it imports, directly or not."""
    found, waiting = set(), [_file_of(module)]
    while waiting:
        if (path := waiting.pop()) not in found:
            found.add(path)
            own = (each for each in _imports(path) if each.startswith(("benchmarks.", "tests.")))
            waiting += filter(Path.is_file, (_file_of(each) for each in own if each not in _NO_EFFECT))
    return found


def _imports(path: Path) -> Iterator[str]:
    """Some are not modules, since `from a import b` does not say whether `b` is one."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (each.name for each in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield from (node.module, *(f"{node.module}.{each.name}" for each in node.names))


def _file_of(module: str) -> Path:
    return CHECKOUT.joinpath(*module.split(".")).with_suffix(".py")
