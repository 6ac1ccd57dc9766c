import subprocess
import sys
import zipfile

from tests.support.shell import ROOT


async def test_the_wheel_runs_a_debate_outside_the_checkout(moot, tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)  # noqa: ASYNC221
    [wheel] = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
        shipped = set(archive.namelist())
    sources = [path for package in ("bot", "handlers", "storage") for path in (ROOT / package).rglob("*.*")]
    assert {str(path.relative_to(ROOT)) for path in sources if path.suffix != ".pyc"} <= shipped

    done = await moot.run("demo", "--once", "--topic", "Ship? --rounds 1", PYTHONPATH=str(tmp_path / "site"))
    assert done.code == 0 and "Recommended: yes" in done.out


def test_a_python_that_gets_possessive_groups_wrong_is_refused_with_the_fix():
    faulty = "import re; re.fullmatch = lambda *given: True; import bot"
    done = subprocess.run([sys.executable, "-c", faulty], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 1 and "Use 3.11.5 or newer" in done.stderr
