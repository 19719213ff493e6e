import subprocess
from pathlib import Path

subprocess.call(["tilejudge", "bot", Path("../strategy.txt").read_text()])
