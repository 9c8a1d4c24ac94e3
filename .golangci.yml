version: "2"
run:
  timeout: 30m
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocognit
    - misspell
    - nilerr
    - noctx
    - revive
    - testifylint
    - unconvert
    - unparam
    - usetesting
  settings:
    gocognit:
      min-complexity: 30
    depguard:
      rules:
        # Imports run cmd → plugin → tui → sim, never back.
        sim:
          files: ["**/sim/**"]
          deny:
            - pkg: github.com/kubectl-nodeclass/kubectl-nodeclass/plugin
            - pkg: github.com/kubectl-nodeclass/kubectl-nodeclass/tui
            - pkg: github.com/spf13/cobra
            - pkg: charm.land
        tui:
          files: ["**/tui/**"]
          deny:
            - pkg: github.com/kubectl-nodeclass/kubectl-nodeclass/plugin
        engines:
          files: ["**/sim/internal/**", "!$test"]
          deny:
            - pkg: github.com/aws/aws-sdk-go-v2/config
              desc: an engine never holds a real AWS client
            - pkg: github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/karpenter$
              desc: no engine imports another
            - pkg: github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/capa$
              desc: no engine imports another
            - pkg: github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/microk8s$
              desc: no engine imports another
            - pkg: github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/resourceset$
              desc: no engine imports another
  exclusions:
    presets: [std-error-handling]
    rules:
      # CAPA's conditions are still those of Cluster API's v1beta1, and users still write that version.
      - linters: [staticcheck]
        text: 'SA1019: "sigs.k8s.io/cluster-api/.*v1beta1'
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/kubectl-nodeclass/kubectl-nodeclass]
