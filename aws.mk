# The tests that need moto and the AWS CLI. They find them through AWS_TEST_ASSETS. One needs the API server too.
AWS_TOOLS := $(CURDIR)/bin/aws
AWS_PACKAGES := python=3.12 moto=5.1.22 flask=3.1.3 flask-cors=6.0.2 awscli=2.36.47
AWS_ASSETS := $(or $(AWS_TEST_ASSETS),$(AWS_TOOLS)/bin)

.PHONY: test-aws aws-notice

# This file is read before cluster.mk, whose variables are therefore expanded late.
.SECONDEXPANSION:
test-aws: $(AWS_ASSETS)/moto_server $$(CLUSTER_ASSETS)/kube-apiserver
	AWS_TEST_ASSETS=$(AWS_ASSETS) KUBEBUILDER_ASSETS=$(CLUSTER_ASSETS) go test ./plugin/... -run '^TestMoto'

$(AWS_TOOLS)/bin/moto_server:
	@command -v micromamba >/dev/null || { echo 'Install micromamba, or set AWS_TEST_ASSETS to a folder with moto_server and aws.' >&2; exit 1; }
	micromamba create --yes --quiet --prefix $(AWS_TOOLS) --override-channels --channel conda-forge $(AWS_PACKAGES)

test: aws-notice

aws-notice:
ifeq ($(AWS_TEST_ASSETS),)
	@echo 'Left out: the tests named TestMoto*, which need moto and the AWS CLI. "make test-aws" installs those and runs them.'
endif
