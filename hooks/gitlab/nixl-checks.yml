# Include this file, and set the variable NIXL_CHECKS_SOURCE to a path or git+URL of nixl-checks.
nixl-checks:
  stage: test
  image: python:3.12
  variables:
    GIT_DEPTH: "0"
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    # GitLab compares a merge request's report with the default branch's.
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      allow_failure: true
  script:
    - pip install --quiet -- "${NIXL_CHECKS_SOURCE:?set it to a path or git+URL of nixl-checks}"
    - |
      set --
      [ -z "${CI_MERGE_REQUEST_DIFF_BASE_SHA:-}" ] || set -- "--since=$CI_MERGE_REQUEST_DIFF_BASE_SHA"
      nixl-checks check "$@" --format gitlab --output gl-code-quality-report.json || [ "$?" -eq 1 ]
      nixl-checks check "$@"
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json
