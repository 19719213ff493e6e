#!/usr/bin/env bash
# Gradescope runs this once, as root on Ubuntu 22.04, when it builds the autograder's image.
set -euo pipefail
source=$(cd "$(dirname "$0")" && pwd)

# Keep the languages that your students use.
apt-get update
DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
    python3 g++ default-jdk-headless

install -m 755 "$source/tilejudge" /usr/local/bin/tilejudge
id student >/dev/null 2>&1 || useradd --create-home student

# Every submission gets the same deals. Put a seeds.txt in the zip to keep them when you upload it again.
[[ -f $source/seeds.txt ]] || /usr/local/bin/tilejudge seeds random:8 >"$source/seeds.txt"
