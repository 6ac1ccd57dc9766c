"""The peers' virtual environments, made once and again whenever their pins change."""

import shutil
import subprocess
import sys
from pathlib import Path

_REQUIREMENTS = Path(__file__).with_name("requirements")


def python_for(name: str | None, folder: Path) -> str:
    """The same version of Python as Moot's, whichever environment it is in."""
    if name is None:
        return sys.executable
    home, pins = folder.resolve() / f"peers-{name}", _REQUIREMENTS / f"{name}.txt"
    python, stamp = str(home / "bin" / "python"), home / "installed.txt"
    wanted = f"{sys.version}\n{pins.read_text()}"
    if stamp.exists() and stamp.read_text() == wanted:
        return python
    print(f"Installing {pins.name} in {home}", file=sys.stderr)
    if uv := shutil.which("uv"):
        make = [uv, "venv", "--quiet", "--clear", "--python", sys.executable, str(home)]
        install = [uv, "pip", "install", "--python", python]
    else:
        make = [sys.executable, "-m", "venv", "--clear", str(home)]
        install = [python, "-m", "pip", "install"]
    for command in (make, [*install, "--quiet", "--requirement", str(pins)]):
        if subprocess.run(command).returncode:
            raise SystemExit(f"This failed: {' '.join(command)}")
    stamp.write_text(wanted)
    return python
