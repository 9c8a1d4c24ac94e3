# A GitHub Actions workflow that comments on a pull request what its manifests change.
# It compares with the base branch, so it needs no cluster and no credentials.
name: nodeclass plan
on:
  pull_request:
    paths: ['nodes/**']
permissions:
  contents: read
  pull-requests: write
jobs:
  plan:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with: {ref: '${{ github.base_ref }}', path: base}
      - uses: actions/checkout@v4
        with: {repository: kubectl-nodeclass/kubectl-nodeclass, path: plugin}
      - uses: actions/setup-go@v5
        with: {go-version-file: plugin/go.mod, cache-dependency-path: plugin/go.sum}
      - run: make -C plugin build
      # With a snapshot instead of --state, the plan counts the nodes, and "unknown" can count too.
      - run: >-
          plugin/bin/kubectl-nodeclass plan -R -f nodes --state base/nodes --prune
          --fail-on error,not-ready,rejected -o markdown > plan.md
      - if: always()
        run: test ! -s plan.md || gh pr comment "$NUMBER" --body-file plan.md --edit-last --create-if-none
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.number }}
