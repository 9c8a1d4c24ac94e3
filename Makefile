# One set of flags for every target, so that they all share one build cache.
export CGO_ENABLED := 0
export GOFLAGS := $(GOFLAGS) -trimpath -tags=kustomize_disable_go_plugin_support

BINARY := bin/kubectl-nodeclass
FUZZTIME ?= 20s
VERSION ?= $(or $(shell git describe --tags --exact-match 2>/dev/null),v0.0.0-dev)
# A platform that is not in the build cache takes about ten minutes of one core.
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
MANIFEST ?= krew-manifest.yaml
CONFORMANCE := bin/conformance
SEED ?= 1
DRAWS ?= 6
ISOLATE ?= true

# Servers are installed under bin/, unless KUBEBUILDER_ASSETS and AWS_TEST_ASSETS name folders that have them.
CONDA_INSTALL := micromamba create --yes --quiet --override-channels --channel conda-forge
CLUSTER_TOOLS := $(CURDIR)/bin/cluster
CLUSTER_PACKAGES := kubernetes-server=1.34.3 kubernetes-client=1.34.3 etcd=3.4.16 kubernetes-helm=4.2.0
CLUSTER_ASSETS := $(or $(KUBEBUILDER_ASSETS),$(CLUSTER_TOOLS)/bin)
AWS_TOOLS := $(CURDIR)/bin/aws
AWS_PACKAGES := python=3.12 moto=5.1.22 flask=3.1.3 flask-cors=6.0.2 awscli=2.36.47
AWS_ASSETS := $(or $(AWS_TEST_ASSETS),$(AWS_TOOLS)/bin)
TOFU_TOOLS := $(CURDIR)/bin/tofu
TOFU_PACKAGES := opentofu=1.11.5 terraform-provider-aws=6.46.0
TOFU_ASSETS := $(or $(TOFU_TEST_ASSETS),$(TOFU_TOOLS))
ACTION_TOOLS := $(CURDIR)/bin/action
GORELEASER := $(or $(shell command -v goreleaser),$(CURDIR)/bin/release/bin/goreleaser)
BENCH_ASSETS := $(or $(KUBEBUILDER_ASSETS),$(CURDIR)/bin/bench/bin)

##@ Build
.PHONY: build demo generate catalogue lint dist picture help

build: ## Build bin/kubectl-nodeclass (the default)
	go build -ldflags='-s -w' -o $(BINARY) ./cmd/kubectl-nodeclass

# The demo has faults on purpose, so none of them counts.
demo: build ## Simulate the built-in example
	@$(BINARY) simulate --demo --fail-on=

generate: ## Rewrite the generated code and docs
	go generate ./...

catalogue: $(AWS_TOOLS)/bin/moto_server ## Rewrite the built-in instance types from moto's
	go run ./sim/internal/engines/karpenter/catalogue/generate \
		$(AWS_TOOLS)/lib/python3.12/site-packages/moto/ec2/resources/instance_types.json.gz sim/internal/engines/karpenter/catalogue/types.json.gz

lint: ## Run go build, go vet and golangci-lint
	go build ./...
	go vet ./...
	golangci-lint run ./...

.PHONY: lint-action
lint-action: $(ACTION_TOOLS)/bin/actionlint ## Check the GitHub Action's scripts and the workflows
	$(ACTION_TOOLS)/bin/shellcheck .github/action/*.sh
	$(ACTION_TOOLS)/bin/actionlint -shellcheck $(ACTION_TOOLS)/bin/shellcheck .github/workflows/*.yml docs/examples/plan-comment.yml

$(ACTION_TOOLS)/bin/actionlint:
	$(CONDA_INSTALL) --prefix $(ACTION_TOOLS) actionlint=1.7.12 shellcheck=0.11.0

dist: $(GORELEASER) ## Write the archives of VERSION for PLATFORMS, and krew's MANIFEST
	rm -rf bin/licenses
	VERSION='$(VERSION)' PLATFORMS='$(PLATFORMS)' $(GORELEASER) release --snapshot --clean
	cp dist/krew/nodeclass.yaml $(MANIFEST)

$(CURDIR)/bin/release/bin/goreleaser:
	$(CONDA_INSTALL) --prefix $(CURDIR)/bin/release goreleaser=2.11.2

PICTURE_TMUX := tmux -u -f /dev/null -S bin/picture.socket
picture_awaits = for try in $$(seq 100); do $(PICTURE_TMUX) capture-pane -p | grep -q '$(1)' && exit; sleep 0.2; done; $(PICTURE_TMUX) kill-server; exit 1

picture: build ## Redraw docs/ui.svg from the demo, in a tmux server of its own
	$(PICTURE_TMUX) new-session -d -x 140 -y 24 'NO_COLOR= $(BINARY) ui --demo web'
	@$(call picture_awaits,Conditions)
	$(PICTURE_TMUX) send-keys e End Enter tags: Enter 'team: storefront'
	@$(call picture_awaits,tags.team: storefront)
	$(PICTURE_TMUX) capture-pane -peN > bin/picture.txt; $(PICTURE_TMUX) kill-server
	go run ./tui/internal/picture < bin/picture.txt > docs/ui.svg

help: ## List the targets
	@awk -F ':.*## ' '/^##@/ { print substr($$0, 5) } /^[a-z-]+:.*## / { printf "  %-13s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

##@ Test
.PHONY: test test-race fuzz

test: tofu-notice aws-notice cluster-notice docker-notice ## Run the tests, and say which are left out for want of a server
	go test -timeout 30m ./...

test-race: ## Run them with the race detector, which needs cgo and builds every dependency again
	CGO_ENABLED=1 go test -race -timeout 60m ./...

# A failing input is saved under the package's testdata/fuzz, where it stays as a test.
# Shrinking is cut short, since that of one snapshot would take all the time.
fuzz: ## Run each fuzz target for FUZZTIME
	@set -e; git grep -E '^func Fuzz' -- '*_test.go' | sed -E 's|/[^/]*:func (Fuzz[A-Za-z]*).*| \1|' | while read -r package target; do \
		go test ./$$package -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 50x; done

##@ Test with servers, which micromamba installs under bin/
.PHONY: test-tools test-cluster test-aws test-docker conformance bench aws-notice cluster-notice docker-notice

# With KUBEBUILDER_ASSETS, AWS_TEST_ASSETS and TOFU_TEST_ASSETS pointing at these, make test runs their tests too.
test-tools: $(TOFU_TOOLS)/bin/tofu $(CLUSTER_TOOLS)/bin/kube-apiserver $(AWS_TOOLS)/bin/moto_server ## Only install the servers

test-cluster: $(CLUSTER_ASSETS)/kube-apiserver ## Test against kube-apiserver and etcd
	KUBEBUILDER_ASSETS=$(CLUSTER_ASSETS) go test ./plugin/... -run '^TestCluster'

test-aws: $(AWS_ASSETS)/moto_server $(CLUSTER_ASSETS)/kube-apiserver ## Test against moto and the AWS CLI
	AWS_TEST_ASSETS=$(AWS_ASSETS) KUBEBUILDER_ASSETS=$(CLUSTER_ASSETS) go test ./plugin/... -run '^TestMoto'

.PHONY: test-terraform tofu-notice
test-terraform: $(TOFU_ASSETS)/bin/tofu $(AWS_ASSETS)/moto_server ## Plan and apply with OpenTofu against moto, and compare with the prediction
	TOFU_TEST_ASSETS=$(TOFU_ASSETS) AWS_TEST_ASSETS=$(AWS_ASSETS) go test -timeout 20m ./plugin -run '^TestTofu'

test-docker: $(AWS_ASSETS)/moto_server $(CLUSTER_ASSETS)/kube-apiserver ## Test the sandbox on kind and LocalStack; needs Docker, and pulls their images
	AWS_TEST_ASSETS=$(AWS_ASSETS) KUBEBUILDER_ASSETS=$(CLUSTER_ASSETS) \
		go test -tags=kustomize_disable_go_plugin_support,docker -count=1 -timeout=30m -v ./plugin -run '^TestDocker'

# The controllers are tools of go.mod, so they have the linked versions and share the build cache.
conformance: build $(CLUSTER_ASSETS)/kube-apiserver $(AWS_ASSETS)/moto_server ## Hold previews against the real controllers; ONLY=NAME,… picks scenarios, and SEED draws others
	go build -ldflags='-s -w' -o $(CONFORMANCE)/karpenter github.com/aws/karpenter-provider-aws/cmd/controller
	go build -ldflags='-s -w' -o $(CONFORMANCE)/cluster-api sigs.k8s.io/cluster-api
	go build -ldflags='-s -w' -o $(CONFORMANCE)/capa sigs.k8s.io/cluster-api-provider-aws/v2
	go build -ldflags='-s -w' -o $(CONFORMANCE)/conformance ./plugin/internal/conformance
	@GOGC=300 $(CONFORMANCE)/conformance -plugin $(BINARY) -controllers $(CONFORMANCE) -cluster $(CLUSTER_ASSETS) -aws $(AWS_ASSETS) \
		-scenarios fixtures/conformance -out $(CONFORMANCE)/run -only '$(ONLY)' -seed $(SEED) -draws $(DRAWS) -isolate=$(ISOLATE)

bench: build $(BENCH_ASSETS)/k9s ## Time the plugin beside kubectl and k9s, as docs/performance.md describes; ONLY=Peers, TenTimes or Pods picks a table
	go run ./sim/internal/fleet/write bin/fleets
	BENCH_FLEETS=$(CURDIR)/bin/fleets go test ./plugin -run '^$$' -bench UIPreview
	KUBEBUILDER_ASSETS=$(BENCH_ASSETS) BENCH_PLUGIN=$(CURDIR)/$(BINARY) BENCH_FLEETS=$(CURDIR)/bin/fleets \
		go test ./plugin/internal/bench -run '^$$' -bench '$(or $(ONLY),.)' -benchtime 1x -timeout 1h

$(CLUSTER_TOOLS)/bin/kube-apiserver:
	@command -v micromamba >/dev/null || { echo 'Install micromamba, or set KUBEBUILDER_ASSETS to a folder with kube-apiserver, etcd, kubectl and helm.' >&2; exit 1; }
	$(CONDA_INSTALL) --prefix $(CLUSTER_TOOLS) $(CLUSTER_PACKAGES)

$(AWS_TOOLS)/bin/moto_server:
	@command -v micromamba >/dev/null || { echo 'Install micromamba, or set AWS_TEST_ASSETS to a folder with moto_server and aws.' >&2; exit 1; }
	$(CONDA_INSTALL) --prefix $(AWS_TOOLS) $(AWS_PACKAGES)

$(CURDIR)/bin/bench/bin/k9s:
	$(CONDA_INSTALL) --prefix $(CURDIR)/bin/bench $(CLUSTER_PACKAGES) k9s=0.50.18

$(TOFU_TOOLS)/bin/tofu:
	$(CONDA_INSTALL) --prefix $(TOFU_TOOLS) $(TOFU_PACKAGES)

tofu-notice:
ifeq ($(TOFU_TEST_ASSETS),)
	@echo 'Left out: the test named TestTofu*, which needs OpenTofu and its AWS provider. "make test-terraform" installs those and runs it.'
endif

aws-notice:
ifeq ($(AWS_TEST_ASSETS),)
	@echo 'Left out: the tests named TestMoto*, which need moto and the AWS CLI. "make test-aws" installs those and runs them.'
endif

cluster-notice:
ifeq ($(KUBEBUILDER_ASSETS),)
	@echo 'Left out: the tests named TestCluster*, which need kube-apiserver and etcd. "make test-cluster" installs those and runs them.'
endif

docker-notice:
	@echo 'Left out: the test named TestDockerSandboxJourney, which starts kind and LocalStack. "make test-docker" runs it.'
