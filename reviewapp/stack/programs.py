"""Installs the embedded services' programs from conda-forge, each in a prefix of its own."""

import asyncio
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from filelock import FileLock

from reviewapp.stack import terminal
from reviewapp.stack.errors import StackError
from reviewapp.stack.home import Home


def install(home: Home, name: str, packages: list[str], *, instead: str) -> Path:
    """The folder of the programs, which are installed unless they are there already.

    `instead` is the variable that would replace the service, for when it cannot be installed.
    """
    prefix = home.programs / name
    receipt = prefix / "installed.txt"
    # Programs name their own prefix, so a home that was moved needs them installed again.
    wanted = "\n".join([str(prefix), *packages])
    if receipt.exists() and receipt.read_text() == wanted:
        return prefix / "bin"
    # Under root, Postgres's user must be able to read what is installed.
    umask = os.umask(0o022)
    try:
        home.programs.mkdir(parents=True, exist_ok=True)
        with FileLock(home.programs / f"{name}.lock"), terminal.step(f"Installing {name}"):
            if not receipt.exists() or receipt.read_text() != wanted:
                shutil.rmtree(prefix, ignore_errors=True)
                # In a thread, because the caller's may have an event loop already.
                with ThreadPoolExecutor(1) as thread:
                    thread.submit(asyncio.run, _install(prefix, packages)).result()
                receipt.write_text(wanted)
    except Exception as error:  # rattler's errors have no common base
        raise StackError(
            f"Could not install {name} from conda-forge: {error}. "
            f"Check the network, or set {instead} to a server of your own."
        ) from error
    finally:
        os.umask(umask)
    return prefix / "bin"


async def _install(prefix: Path, packages: list[str]) -> None:
    # Imported here because most starts install nothing.
    import rattler

    records = await rattler.solve(["conda-forge"], packages, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix, show_progress=False)
