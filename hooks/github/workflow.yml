# Copy this to .github/workflows/nixl-checks.yml, and name the repository that holds nixl-checks.
name: nixl-checks
on:
  pull_request:
  merge_group:
permissions:
  contents: read
jobs:
  nixl-checks:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: OWNER/nixl-checks/hooks/github@main
