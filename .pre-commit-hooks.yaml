# Each hook takes `args`, such as [--fix] or [--preset, nixl]. They run serially because one
# process is quicker than several, and checks that read the whole repository would report twice.
# They always run, because a commit that only deletes files can break an install too.
- id: nixl-checks
  name: nixl-checks
  description: Every enabled check, in one process.
  entry: nixl-checks check
  language: python
  require_serial: true
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
- id: spdx-header
  name: spdx-header
  description: Copyright years against git's dates, and required headers.
  entry: nixl-checks check --select spdx-header
  language: python
  require_serial: true
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
- id: merge-damage
  name: merge-damage
  description: Conflict markers, broken syntax, lost names, and what is defined twice.
  entry: nixl-checks check --select merge-damage
  language: python
  require_serial: true
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
- id: tensor-truthiness
  name: tensor-truthiness
  description: Truth tests of arrays, such as filter(None, tensors).
  entry: nixl-checks check --select tensor-truthiness
  language: python
  require_serial: true
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
- id: metapackage-pins
  name: metapackage-pins
  description: Pins that cap a metapackage but not its backends.
  entry: nixl-checks check --select metapackage-pins
  language: python
  require_serial: true
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
- id: version-drift
  name: version-drift
  description: Versions of DOCA and other components that disagree across files.
  entry: nixl-checks check --select version-drift
  language: python
  require_serial: true
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
- id: pin-conflicts
  name: pin-conflicts
  description: Specifiers in one install that admit no version.
  entry: nixl-checks check --select pin-conflicts
  language: python
  require_serial: true
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
- id: build-fetches
  name: build-fetches
  description: Downloads during a build that can fail or change.
  entry: nixl-checks check --select build-fetches
  language: python
  require_serial: true
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
- id: signal-exit
  name: signal-exit
  description: A planned signal that its handler turns into a failure.
  entry: nixl-checks check --select signal-exit
  language: python
  require_serial: true
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
- id: banned-api
  name: banned-api
  description: Uses of the names listed under [banned-api.names].
  entry: nixl-checks check --select banned-api
  language: python
  require_serial: true
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
- id: temporary-commits
  name: temporary-commits
  description: Commits that say they must not be merged.
  entry: nixl-checks check --select temporary-commits
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
