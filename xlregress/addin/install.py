"""Put the add-in where Excel loads it, and take it away again."""

import subprocess
from contextlib import suppress
from pathlib import Path

from xlregress.addin.build import SCRIPT, apple_script, build_addin, this_python
from xlregress.deliver import folders
from xlregress.errors import DeliveryError, UsageError


def addin_path() -> Path:
    if not (folders.on_windows() or folders.on_mac()):
        raise DeliveryError(
            "The add-in needs Excel on Windows or macOS. "
            'Here, "xlregress addin open FILE" gives the same panel on a file.'
        )
    return folders.startup_folder() / "xlregress.xlam"


def script_path() -> Path:
    return folders.scripts_folder() / SCRIPT


def check_python() -> Path:
    """Start Python as the add-in will: isolated, so no workbook's folder can supply code."""
    python = this_python()
    command = [str(python), "-I", "-c", "import xlregress.addin.actions"]
    if not python.is_file() or subprocess.run(command, capture_output=True).returncode:
        raise DeliveryError(
            f"Excel would start {python}, which cannot load xlregress by itself. That happens "
            'after "pip install --user". Install xlregress in an environment of its own, '
            'as "uv tool install" or "pipx install" does, and try again.'
        )
    return python


def write_addin(path: Path) -> None:
    if path.suffix.lower() != ".xlam":
        raise UsageError(f'Excel loads an add-in only if its name ends in ".xlam": not {path}.')
    _write(path, build_addin(this_python()))


def install() -> str:
    path = addin_path()
    python = check_python()
    if folders.on_mac():
        _write(script_path(), apple_script(python).encode("ascii"))
    write_addin(path)
    if "LocalCache" in path.resolve().parts:
        path.unlink()
        raise DeliveryError(
            "This Python is from the Microsoft Store, which hides the files it writes from "
            'Excel. Install xlregress with "uv tool install", or with Python from python.org.'
        )
    return f"Installed {path}\nRestart Excel, and look for the xlregress tab."


def uninstall() -> str:
    paths = [addin_path(), *([script_path()] if folders.on_mac() else [])]
    for pattern in ("*.html", "*.eml", "*.log"):
        paths += folders.reports_folder().glob(pattern)
    paths += folders.workbooks_folder().glob("*.lock")
    present = [path for path in paths if path.exists()]
    for path in present:
        try:
            path.unlink()
        except OSError as error:
            raise _refused("removed", path, error) from None
    for folder in (folders.workbooks_folder(), folders.reports_folder()):
        with suppress(OSError):
            folder.rmdir()
    lines = [f"Removed {path}" for path in present] or ["The add-in is not installed."]
    if folders.workbooks_folder().exists():
        lines.append(f"Kept {folders.workbooks_folder()}: you may have edited its workbooks.")
    return "\n".join(lines)


def _write(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise _refused("written", path, error) from None


def _refused(verb: str, path: Path, error: OSError) -> DeliveryError:
    return DeliveryError(
        f"{path} could not be {verb}: {error.strerror}. If Excel is open, close it and try again."
    )
