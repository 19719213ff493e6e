import subprocess

from strategy import NAME

subprocess.run(["tilejudge", "bot", NAME], check=True)
