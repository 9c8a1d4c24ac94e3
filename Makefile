# One set of flags for every target, so that they all share one build cache.
export CGO_ENABLED := 0
export GOFLAGS := $(GOFLAGS) -trimpath -tags=kustomize_disable_go_plugin_support

BINARY := bin/kubectl-nodeclass
FUZZTIME ?= 20s

.PHONY: build demo test test-tools test-race fuzz lint generate

build:
	go build -ldflags='-s -w' -o $(BINARY) ./cmd/kubectl-nodeclass

# The demo has faults on purpose, so none of them counts.
demo: build
	@$(BINARY) simulate --demo --fail-on=

test:
	go test -timeout 30m ./...

# The race detector needs cgo, and so builds every dependency again.
test-race:
	CGO_ENABLED=1 go test -race -timeout 60m ./...

# A failing input is saved under the package's testdata/fuzz, where it stays as a test.
# Shrinking is cut short, since that of one snapshot would take all the time.
fuzz:
	@set -e; git grep -E '^func Fuzz' -- '*_test.go' | sed -E 's|/[^/]*:func (Fuzz[A-Za-z]*).*| \1|' | while read -r package target; do \
		go test ./$$package -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 50x; done

lint:
	go build ./...
	go vet ./...
	golangci-lint run ./...

generate:
	go generate ./...

include $(wildcard *.mk)

# The servers that some tests need. With KUBEBUILDER_ASSETS and AWS_TEST_ASSETS pointing at them, make test leaves nothing out.
test-tools: $(CLUSTER_TOOLS)/bin/kube-apiserver $(AWS_TOOLS)/bin/moto_server
