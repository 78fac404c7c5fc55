# For chipStar's own repository. It tests both back ends on a hosted runner, which has no GPU: the
# quick part of the suite on each pull request, and all of it each night. It expects a baseline for
# each back end, and a script of yours that installs chipStar in HIP_PATH.
name: HIP conformance without a GPU

on:
  pull_request:
  schedule:
    - cron: "17 2 * * *"

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shim: [chipstar-opencl, chipstar-level0-cpu]
    env:
      SHIM: ${{ matrix.shim }}
      HIP_PATH: /opt/chipStar
      # A wheel's path, or a git URL with a commit.
      SUITE: ${{ vars.HIP_CONFORMANCE }}
    steps:
      - uses: actions/checkout@v6
      - name: Install the loaders, PoCL and the suite
        run: |
          sudo apt-get update
          sudo apt-get install -y libze-dev ocl-icd-opencl-dev
          "$CONDA/bin/conda" create -y -p "$RUNNER_TEMP/pocl" --override-channels -c conda-forge pocl-cpu
          echo "OCL_ICD_VENDORS=$RUNNER_TEMP/pocl/etc/OpenCL/vendors" >> "$GITHUB_ENV"
          python3 -m venv "$RUNNER_TEMP/suite"
          "$RUNNER_TEMP/suite/bin/pip" install "$SUITE"
          echo "$RUNNER_TEMP/suite/bin" >> "$GITHUB_PATH"
      - name: Install chipStar
        run: ci/your-script.sh
      - name: Run it against the baseline
        run: >
          hip-conformance run --shim="$SHIM" --baseline="conformance/$SHIM.toml"
          ${{ github.event_name == 'pull_request' && '--quick' || '' }}
          --results=out/run.json --junitxml=out/junit.xml
      - uses: actions/upload-artifact@v5
        if: ${{ !cancelled() }}
        with:
          name: ${{ matrix.shim }}
          path: out
