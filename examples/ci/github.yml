# For a shim's own repository, as .github/workflows/hip-conformance.yml. It expects a runner with
# the device and the shim installed, a committed baseline, and the run that the baseline came from.
name: HIP conformance

# No `pull_request`: that would run a stranger's code from a fork on your own runner. To test a
# fork's change, read it, and push it to a branch of this repository.
on:
  push:

permissions:
  contents: read

env:
  SHIM: chipstar
  SHIM_ROOT: /opt/chipStar
  # A wheel's path, or a git URL with a commit.
  SUITE: ${{ vars.HIP_CONFORMANCE }}

jobs:
  gate:
    runs-on: self-hosted
    steps:
      - uses: actions/checkout@v6
      - name: Install the suite
        run: |
          python3 -m venv "$RUNNER_TEMP/suite"
          "$RUNNER_TEMP/suite/bin/pip" install "$SUITE"
          echo "$RUNNER_TEMP/suite/bin" >> "$GITHUB_PATH"
      - name: Run it against the baseline
        run: >
          hip-conformance run --shim="$SHIM" --shim-root="$SHIM_ROOT"
          --baseline=conformance/baseline.toml --results=out/run.json --junitxml=out/junit.xml
      - name: Write the job summary and the table
        if: ${{ !cancelled() && hashFiles('out/run.json') != '' }}
        run: |
          # The step above is the gate, so a regression need not fail this one too.
          hip-conformance diff conformance/run.json out/run.json --format markdown \
            >> "$GITHUB_STEP_SUMMARY" || true
          hip-conformance report out/run.json --out out/site
      - uses: actions/upload-pages-artifact@v5
        if: ${{ !cancelled() && hashFiles('out/site/index.html') != '' }}
        with:
          path: out/site

  publish:
    needs: gate
    if: github.ref == 'refs/heads/main'
    runs-on: ubuntu-latest
    environment: github-pages
    permissions:
      pages: write
      id-token: write
    steps:
      - uses: actions/deploy-pages@v5
