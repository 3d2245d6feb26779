name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - uses: mamba-org/setup-micromamba@v2
      - run: make test
      - run: sudo --preserve-env env "PATH=$PATH" make tools
      - run: make lint check-generated check-packaging
      # Hosted runners have cgroup v2, on which the built-in node does not start.
      - uses: helm/kind-action@v1
        with:
          kubeconfig: ${{ runner.temp }}/kubeconfig
      - run: make e2e E2E_KUBECONFIG="$RUNNER_TEMP/kubeconfig"
