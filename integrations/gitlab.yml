# Copy this job to .gitlab-ci.yml, and set the CI/CD variable DEADLOCK_SCAN_GIT to the Git URL that
# you install deadlock-scan from.
deadlock-scan:
  stage: test
  image: rust:1
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    GIT_DEPTH: 0 # --since needs the history
  script:
    - cargo install --locked --git "$DEADLOCK_SCAN_GIT" deadlock-scan
    - deadlock-scan --format gitlab -o gl-code-quality-report.json --fail-on never
    # The job fails only for the findings that a merge request adds.
    - deadlock-scan --since "${CI_MERGE_REQUEST_DIFF_BASE_SHA:-HEAD}"
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json
