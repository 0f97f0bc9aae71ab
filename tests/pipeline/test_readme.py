import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_readme_s_commands_work_from_a_built_wheel(tmp_path, demo_manifest):
    site = tmp_path / "site packages"
    subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", site, ROOT], check=True)
    home = shutil.copytree(demo_manifest.parent, tmp_path / "home")
    header, *rows = demo_manifest.read_text().splitlines(keepends=True)
    (home / "manifest.csv").write_text("".join([header, *rows[::6]]))
    shutil.copy(next(home.rglob("*.flac")), home / "new.wav")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = {key: value for key, value in os.environ.items() if not key.startswith("ACCENTLAB_")}
    environment |= {"PATH": path, "PYTHONPATH": str(site)}

    def run(script):
        return subprocess.check_output(["bash", "-ec", script], cwd=home, env=environment, text=True)

    assert run("python -c 'import accentlab; print(accentlab.__file__)'").startswith(str(site))
    own_corpus, scoring = re.findall(r"```sh\n(accentlab .*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    assert re.search(r"path,prediction,p_.*\n\.\./new\.wav,\w+,0\.\d", run(own_corpus))
    assert (home / "my-project/results/report.html").stat().st_size > 10_000
    assert (home / "my-project/results/tables/sounds.csv").read_text().startswith("Class,Phone,")
    assert "Stella" in run(scoring)
