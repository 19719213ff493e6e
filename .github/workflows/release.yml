# Builds a wheel and a plain binary for each system, and keeps them with the run. It publishes nothing.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: linux-x86_64, system: ubuntu-24.04 }
          - { name: linux-aarch64, system: ubuntu-24.04-arm }
          - { name: macos-aarch64, system: macos-15, tag: macosx-11.0-arm64 }
          - { name: macos-x86_64, system: macos-15-intel, tag: macosx-11.0-x86_64 }
          - { name: windows-x86_64, system: windows-2025 }
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"

      - name: Build a manylinux wheel
        if: runner.os == 'Linux'
        run: .ci/wheel
      - name: Build a macOS wheel
        if: runner.os == 'macOS'
        # Python's own tag is universal2, but the binary is for one processor.
        env:
          _PYTHON_HOST_PLATFORM: ${{ matrix.tag }}
          MACOSX_DEPLOYMENT_TARGET: "11.0"
        run: ARCHFLAGS="-arch $(uname -m)" python -m pip wheel --no-deps --wheel-dir target/wheels .
      - name: Build a Windows wheel
        if: runner.os == 'Windows'
        # So that the binary needs no Visual C++ runtime.
        env:
          RUSTFLAGS: -C target-feature=+crt-static
        run: python -m pip wheel --no-deps --wheel-dir target/wheels .

      - name: Install the wheel, and play from another folder
        run: |
          python -m pip install target/wheels/*.whl
          cd "$RUNNER_TEMP"
          tilejudge tournament pipedream
          python -c 'import tilejudge; print(tilejudge.bot("planner").choose(tilejudge.Game("pentocity")))'
      - name: Pack the wheel's binary
        # Python's zipfile does not restore permissions.
        run: |
          python -m zipfile --extract target/wheels/*.whl target/unpacked
          chmod 755 target/unpacked/*.data/scripts/tilejudge*
          cp LICENSE target/unpacked/*.data/scripts
          tar -czf "target/wheels/tilejudge-${{ matrix.name }}.tar.gz" -C target/unpacked/*.data/scripts .
      - name: Unpack the archive, and play with its binary
        run: |
          mkdir target/packed
          tar -xzf "target/wheels/tilejudge-${{ matrix.name }}.tar.gz" -C target/packed
          cd target/packed
          ./tilejudge play pipedream --bot greedy
      - uses: actions/upload-artifact@v4
        with:
          name: tilejudge-${{ matrix.name }}
          path: target/wheels
          if-no-files-found: error
