name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

# Together the jobs run what .ci/run does.
jobs:
  lint:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: ./.github/actions/set-up
      - run: make lint
      - run: make test-oracle

  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: ./.github/actions/set-up
      - run: make test
      - uses: actions/upload-artifact@v4
        with:
          name: recorded-requests
          path: target/recorded-requests
      - run: make bench

  package:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: ./.github/actions/set-up
      - run: make demo
      - run: make test-dist

  e2e:
    needs: test # for the requests that it recorded
    runs-on: ubuntu-24.04
    timeout-minutes: 75
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          fetch-depth: 0 # the upgrade tests read the released chart from history
          persist-credentials: false
      - uses: ./.github/actions/set-up
      - uses: actions/download-artifact@v4
        with:
          name: recorded-requests
          path: target/recorded-requests
      - run: make e2e-tests --assume-old=target/recorded-requests/.complete
