package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"
)

func TestArchivesHoldAProgramThatCanBeRun(t *testing.T) {
	source := filepath.Join(t.TempDir(), "built")
	require.NoError(t, os.WriteFile(source, []byte("code"), 0o600))
	files := map[string]string{program: source}

	packed, err := tarball(files)
	require.NoError(t, err)
	unpacked, err := gzip.NewReader(bytes.NewReader(packed))
	require.NoError(t, err)
	header, err := tar.NewReader(unpacked).Next()
	require.NoError(t, err)
	assert.Equal(t, "-rwxr-xr-x kubectl-nodeclass", header.FileInfo().Mode().String()+" "+header.Name)

	packed, err = zipFile(files)
	require.NoError(t, err)
	folder, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	require.NoError(t, err)
	content, err := fs.ReadFile(folder, program)
	require.NoError(t, err)
	assert.Equal(t, "code", string(content))
}

func TestTheKrewManifestHasEachArchive(t *testing.T) {
	path := filepath.Join(t.TempDir(), "nodeclass.yaml")
	require.NoError(t, writeKrewManifest(path, "v1.2.3", []release{{OS: "windows", Arch: "arm64", Binary: "a.exe", Archive: "a.zip", SHA256: "abc"}}))
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	var manifest struct {
		Spec struct{ Platforms []map[string]any }
	}
	require.NoError(t, yaml.Unmarshal(text, &manifest))
	assert.Equal(t, []map[string]any{{
		"selector": map[string]any{"matchLabels": map[string]any{"os": "windows", "arch": "arm64"}},
		"uri":      home + "/releases/download/v1.2.3/a.zip", "sha256": "abc", "bin": "a.exe",
	}}, manifest.Spec.Platforms)
}
