# The tests that need a real API server. They find its programs through KUBEBUILDER_ASSETS.
CLUSTER_TOOLS := $(CURDIR)/bin/cluster
CLUSTER_PACKAGES := kubernetes-server=1.34.3 kubernetes-client=1.34.3 etcd=3.4.16 kubernetes-helm=4.2.0
CLUSTER_ASSETS := $(or $(KUBEBUILDER_ASSETS),$(CLUSTER_TOOLS)/bin)

.PHONY: test-cluster cluster-notice

test-cluster: $(CLUSTER_ASSETS)/kube-apiserver
	KUBEBUILDER_ASSETS=$(CLUSTER_ASSETS) go test ./plugin/... -run '^TestCluster'

$(CLUSTER_TOOLS)/bin/kube-apiserver:
	@command -v micromamba >/dev/null || { echo 'Install micromamba, or set KUBEBUILDER_ASSETS to a folder with kube-apiserver, etcd, kubectl and helm.' >&2; exit 1; }
	micromamba create --yes --quiet --prefix $(CLUSTER_TOOLS) --override-channels --channel conda-forge $(CLUSTER_PACKAGES)

test: cluster-notice

cluster-notice:
ifeq ($(KUBEBUILDER_ASSETS),)
	@echo 'Left out: the tests named TestCluster*, which need kube-apiserver and etcd. "make test-cluster" installs those and runs them.'
endif
