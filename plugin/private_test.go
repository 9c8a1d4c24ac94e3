package plugin_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// This file is never written again: it stands for those that users have.
const captureFormat2 = "../fixtures/snapshots/format-2.json"

// privateObjects have a token in each kind of field that tends to hold one.
const privateObjects = `apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: AWSManagedControlPlane
metadata: {name: shop}
spec: {region: eu-west-1, addons: [{name: agent, version: v1, configuration: '{"key": "hush-addon"}'}]}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: MicroK8sConfig
metadata: {name: edge}
spec: {initConfiguration: {httpProxy: 'http://user:hush-proxy@proxy.example.com:3128'}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: workers}
spec: {template: {spec: {files: [{path: /etc/token, content: hush-file}], users: [{name: ops, passwd: hush-password}]}}}
`

func TestPublishedFormatsHoldNoToken(t *testing.T) {
	state, edited := writeFile(t, "state.yaml", privateObjects), writeFile(t, "in.yaml", strings.ReplaceAll(privateObjects, "hush-", "hush-new-"))
	assert.Contains(t, run(t, "plan", "-f", edited, "--state", state).stdout, "hush-new-addon", "a terminal shows the edit")
	for _, format := range []string{"markdown", "sarif", "junit"} {
		got := run(t, "plan", "-f", edited, "--state", state, "-o", format)
		assert.Contains(t, got.stdout, "shop", got.stderr)
		assert.NotContains(t, got.stdout, "hush-", format)
	}
}

func TestSnapshotHoldsDigestsUnlessToldToKeep(t *testing.T) {
	sources := []string{"--demo", "--state", writeFile(t, "state.yaml", privateObjects),
		"--account", writeFile(t, "facts.yaml", "Parameters: [{Name: /shop/key, Type: String, Value: hush-parameter}]")}
	plain, _ := captured(t, sources...)
	kept, _ := captured(t, append(sources, "--keep-user-data")...)

	assert.NotContains(t, captureText(t, plain), "hush-")
	for _, token := range []string{"addon", "proxy", "file", "password", "parameter"} {
		assert.Contains(t, captureText(t, kept), "hush-"+token)
	}
	for _, change := range run(t, "plan", "--snapshot", plain, "-f", writeFile(t, "in.yaml", privateObjects), "-o", "json").report(t).Changes {
		assert.Empty(t, change.Fields, change.Ref())
	}
}

func TestSnapshotOfFormat2DecidesDriftWithoutTheUserData(t *testing.T) {
	require.NotContains(t, captureText(t, captureFormat2), "echo first")
	summaryWith := func(userData string) *report.Summary {
		class := captureClass("web", "alias: al2023@v20260101") + "  userData: " + userData + "\n"
		return run(t, "plan", "--snapshot", captureFormat2, "-f", writeFile(t, "in.yaml", class), "-o", "json").report(t).Summary
	}
	assert.Equal(t, &report.Summary{Evaluated: 1, Complete: true}, summaryWith(`"#!/bin/sh\necho first\n"`))
	assert.Equal(t, &report.Summary{Evaluated: 1, Complete: true, Replaced: 1}, summaryWith(`"#!/bin/sh\necho second\n"`))
}

func TestSARIFHoldsNoCredentialsOfAManifestsAddress(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(webClass(""))) }))
	defer server.Close()
	address := strings.Replace(server.URL, "://", "://reader:hush-password@", 1) + "/class.yaml?token=hush-token"

	got := run(t, "plan", "--demo", "--prune", "-f", address, "-o", "sarif")

	assert.Contains(t, got.stdout, "class.yaml", got.stderr)
	assert.NotContains(t, got.stdout, "hush-")
}
