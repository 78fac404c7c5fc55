# For a shim's own repository, in .gitlab-ci.yml. It expects a runner with the device and the shim
# installed, and the variable HIP_CONFORMANCE: a wheel's path, or a git URL with a commit.
hip-conformance:
  stage: test
  tags: [gpu]
  variables:
    SHIM: chipstar
    SHIM_ROOT: /opt/chipStar
  script:
    - python3 -m venv .suite
    - .suite/bin/pip install "$HIP_CONFORMANCE"
    - >
      .suite/bin/hip-conformance run --shim="$SHIM" --shim-root="$SHIM_ROOT"
      --baseline=conformance/baseline.toml --results=out/run.json --junitxml=out/junit.xml
  after_script:
    - .suite/bin/hip-conformance report out/run.json --out public
  artifacts:
    when: always
    paths: [out/run.json, public]
    reports:
      junit: out/junit.xml

pages:
  stage: deploy
  needs: [hip-conformance]
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - test -f public/index.html
  artifacts:
    paths: [public]
