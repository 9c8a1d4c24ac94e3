# The test that starts kind and LocalStack. It needs a Docker engine, and pulls their images.
.PHONY: test-docker docker-notice

test-docker: $(AWS_ASSETS)/moto_server $(CLUSTER_ASSETS)/kube-apiserver
	AWS_TEST_ASSETS=$(AWS_ASSETS) KUBEBUILDER_ASSETS=$(CLUSTER_ASSETS) \
		go test -tags=kustomize_disable_go_plugin_support,docker -count=1 -timeout=30m -v ./plugin -run '^TestDocker'

test: docker-notice

docker-notice:
	@echo 'Left out: the test named TestDockerSandboxJourney, which starts kind and LocalStack. "make test-docker" runs it.'
