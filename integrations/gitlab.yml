# Copy this job to .gitlab-ci.yml, and set the CI/CD variable DEADLOCK_SCAN_GIT to the Git URL that
# you install deadlock-scan from.
deadlock-scan:
  stage: test
  image: rust:1
  script:
    - cargo install --locked --git "$DEADLOCK_SCAN_GIT" deadlock-scan
    - deadlock-scan --format gitlab -o gl-code-quality-report.json
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json
