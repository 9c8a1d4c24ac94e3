# For .pre-commit-config.yaml. It needs kubectl-nodeclass on the PATH.
# With no AWS facts it catches what the API server would refuse, and the findings that need none.
repos:
  - repo: local
    hooks:
      - id: nodeclass
        name: kubectl nodeclass simulate
        language: system
        entry: kubectl-nodeclass simulate -R -f nodes --fail-on error,not-ready,rejected
        files: ^nodes/
        pass_filenames: false
