# Copy this to .github/workflows/deadlock-scan.yml, and set the repository variable
# DEADLOCK_SCAN_GIT to the Git URL that you install deadlock-scan from.
name: deadlock-scan

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read
  actions: read
  security-events: write

jobs:
  scan:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - name: Install
        env:
          DEADLOCK_SCAN_GIT: ${{ vars.DEADLOCK_SCAN_GIT }}
        run: |
          rustup update stable
          cargo +stable install --locked --git "$DEADLOCK_SCAN_GIT" deadlock-scan
      # Code scanning decides which alerts are new, and fails the pull request for those.
      - name: Scan
        run: |
          deadlock-scan --format sarif -o deadlocks.sarif --fail-on never
      - uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: deadlocks.sarif
          category: deadlock-scan
