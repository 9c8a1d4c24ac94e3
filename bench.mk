# The plugin beside kubectl and k9s, on a real API server. docs/performance.md has the method.
BENCH_ASSETS := $(or $(KUBEBUILDER_ASSETS),$(CURDIR)/bin/bench/bin)

.PHONY: bench

bench: build $(BENCH_ASSETS)/k9s
	go run ./sim/internal/fleet/write bin/fleets
	BENCH_FLEETS=$(CURDIR)/bin/fleets go test ./plugin -run '^$$' -bench UIPreview
	KUBEBUILDER_ASSETS=$(BENCH_ASSETS) BENCH_PLUGIN=$(CURDIR)/$(BINARY) BENCH_FLEETS=$(CURDIR)/bin/fleets \
		go test ./plugin/internal/bench -run '^$$' -bench . -benchtime 1x -timeout 1h

$(CURDIR)/bin/bench/bin/k9s:
	micromamba create --yes --quiet --prefix $(CURDIR)/bin/bench --override-channels --channel conda-forge $(CLUSTER_PACKAGES) k9s=0.50.18
