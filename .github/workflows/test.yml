# Runs the checks and the tests on all three systems.
name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        # On Windows this is Git Bash, which also puts sh, sed and tar on the PATH of the tests.
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - name: Allow user namespaces, for Chromium's sandbox and the tests of a full disk
        if: runner.os == 'Linux'
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: npm ci
      - name: Lint and check the types
        if: runner.os == 'Linux'
        run: npm run lint && npm run typecheck
      # These three are `npm test` and the Windows tests. Each runs even if the one before it failed.
      - run: npm run test:unit
      - run: npm run test:e2e
        if: ${{ !cancelled() }}
      - run: npm run test:windows
        if: ${{ !cancelled() && runner.os == 'Windows' }}
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: test-results-${{ matrix.os }}
          path: test-results
          if-no-files-found: ignore
