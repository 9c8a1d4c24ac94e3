# A GitHub Actions workflow that comments on a pull request what its manifests change.
# It compares with the base branch, so it needs no cluster and no credentials.
name: nodeclass plan
on:
  pull_request:
    paths: ['nodes/**']
permissions:
  contents: read
  pull-requests: write
# A slow run of an older push must not overwrite the comment of a newer one.
concurrency:
  group: nodeclass-${{ github.ref }}
  cancel-in-progress: true
jobs:
  plan:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: kubectl-nodeclass/kubectl-nodeclass@main
        with:
          path: nodes
