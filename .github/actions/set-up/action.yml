name: Set up
description: Installs micromamba, and restores the job's compiled crates and installed programs

runs:
  using: composite
  steps:
    - uses: mamba-org/setup-micromamba@v2
      with:
        init-shell: none
    - uses: Swatinem/rust-cache@v2
      with:
        workspaces: |
          .
          fuzz
    - uses: actions/cache@v4
      with:
        path: ~/.cache/spark-sizing-policy
        key: tools-${{ github.job }}-${{ hashFiles('environment.yml', 'make/*.mk') }}
