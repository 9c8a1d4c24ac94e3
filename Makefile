# One set of flags for every target, so that they all share one build cache.
export CGO_ENABLED := 0
export GOFLAGS := $(GOFLAGS) -trimpath -tags=kustomize_disable_go_plugin_support

BINARY := bin/kubectl-nodeclass

.PHONY: build demo test lint generate

build:
	go build -ldflags='-s -w' -o $(BINARY) ./cmd/kubectl-nodeclass

# The demo has faults on purpose, so none of them counts.
demo: build
	@$(BINARY) simulate --demo --fail-on=

test:
	go test ./...

lint:
	go build ./...
	go vet ./...
	golangci-lint run ./...

include $(wildcard *.mk)

generate:
	go generate ./...
