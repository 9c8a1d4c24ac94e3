VERSION ?= $(or $(shell git describe --tags --exact-match 2>/dev/null),v0.0.0-dev)
# A platform that is not in the build cache takes about ten minutes of one core.
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
MANIFEST ?= krew-manifest.yaml

.PHONY: dist

dist:
	go run ./cmd/internal/dist -version $(VERSION) -manifest $(MANIFEST) $(PLATFORMS)
