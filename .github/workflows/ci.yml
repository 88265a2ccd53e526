name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    # .ci/run installs its tools with apt, and so needs Debian and its root user.
    container: debian:bookworm
    timeout-minutes: 90
    steps:
      - name: Install what .ci/run takes for granted
        run: |
          apt-get update
          apt-get install --yes --no-install-recommends \
            build-essential ca-certificates cmake git python3-dev python3-venv xz-utils
      - uses: actions/checkout@v4
      - name: Build and check
        run: |
          git config --global --add safe.directory "$PWD"
          .ci/run
      - uses: actions/upload-artifact@v4
        with:
          name: wheel
          path: build/dist/*manylinux*.whl
          if-no-files-found: error
