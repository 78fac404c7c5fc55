# For chipStar's own repository. It tests both back ends on a hosted runner, which has no GPU.
# It expects an earlier workflow of yours that builds chipStar, and a baseline for each back end.
name: HIP conformance without a GPU

on:
  workflow_call:
    inputs:
      artifact:
        description: Holds chipstar.tar, with chipStar and its LLVM as they were installed in /opt
        type: string
        required: true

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
      - uses: actions/download-artifact@v6
        with:
          name: ${{ inputs.artifact }}
      - name: Install chipStar, the loaders, PoCL and the suite
        run: |
          sudo tar -xf chipstar.tar -C /opt
          sudo apt-get update
          sudo apt-get install -y libze-dev ocl-icd-opencl-dev
          "$CONDA/bin/conda" create -y -p "$RUNNER_TEMP/pocl" --override-channels -c conda-forge pocl-cpu
          echo "OCL_ICD_VENDORS=$RUNNER_TEMP/pocl/etc/OpenCL/vendors" >> "$GITHUB_ENV"
          python3 -m venv "$RUNNER_TEMP/suite"
          "$RUNNER_TEMP/suite/bin/pip" install "$SUITE"
          echo "$RUNNER_TEMP/suite/bin" >> "$GITHUB_PATH"
      - name: Run it against the baseline
        run: >
          hip-conformance run --shim="$SHIM" --baseline="conformance/$SHIM.toml"
          --results=out/run.json --junitxml=out/junit.xml
      - uses: actions/upload-artifact@v5
        if: ${{ !cancelled() }}
        with:
          name: ${{ matrix.shim }}
          path: out
