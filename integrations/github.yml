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
        with:
          fetch-depth: 0 # --since needs the history
      - name: Install
        env:
          DEADLOCK_SCAN_GIT: ${{ vars.DEADLOCK_SCAN_GIT }}
        run: |
          rustup update stable
          cargo +stable install --locked --git "$DEADLOCK_SCAN_GIT" deadlock-scan
      # Code scanning gets all findings, or it would take the old ones for repaired.
      - name: Scan
        run: |
          deadlock-scan --format sarif -o deadlocks.sarif --fail-on never
      - uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: deadlocks.sarif
          category: deadlock-scan
      - name: Fail for the findings that the pull request adds
        if: github.event_name == 'pull_request' && !cancelled()
        run: |
          deadlock-scan --since "origin/$GITHUB_BASE_REF" --format github
