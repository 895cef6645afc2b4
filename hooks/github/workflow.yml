# Copy this to .github/workflows/nixl-checks.yml, and name the repository that holds nixl-checks.
name: nixl-checks
on:
  pull_request:
  merge_group:
  push:
    branches: [main]
permissions:
  contents: read
jobs:
  nixl-checks:
    if: github.event_name != 'push'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: OWNER/nixl-checks/hooks/github@main
  # A squash gives files a new date, and two sound changes can clash. `nixl-checks baseline`
  # records the findings that this job is to excuse.
  whole-tree:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: OWNER/nixl-checks/hooks/github@main
        with:
          base: ""
