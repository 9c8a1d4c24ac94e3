// Command dist builds the release archives into dist/, and writes their checksums into krew-manifest.yaml.
package main

import (
	"context"
	"crypto/sha256"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
)

const (
	program = "kubectl-nodeclass"
	home    = "https://github.com/kubectl-nodeclass/kubectl-nodeclass"
	folder  = "dist"
)

// release is the archive of one platform.
type release struct {
	OS, Arch string
	Binary   string
	Archive  string
	SHA256   string
}

func main() {
	version := flag.String("version", "", "the release, such as v1.2.3")
	manifest := flag.String("manifest", "krew-manifest.yaml", "where to write the krew manifest")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := build(ctx, *version, *manifest, flag.Args())
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func build(ctx context.Context, version, manifest string, platforms []string) error {
	var releases []release
	checksums := ""
	for _, platform := range platforms {
		log.Printf("building %s", platform)
		r, err := buildOne(ctx, version, platform)
		if err != nil {
			return fmt.Errorf("building for %s: %w", platform, err)
		}
		releases, checksums = append(releases, r), checksums+r.SHA256+"  "+r.Archive+"\n"
	}
	if err := write(filepath.Join(folder, "checksums.txt"), []byte(checksums)); err != nil {
		return err
	}
	return writeKrewManifest(manifest, version, releases)
}

func buildOne(ctx context.Context, version, platform string) (release, error) {
	r := release{Binary: program}
	r.OS, r.Arch, _ = strings.Cut(platform, "/")
	pack, extension := tarball, ".tar.gz"
	if r.OS == "windows" {
		pack, extension, r.Binary = zipFile, ".zip", program+".exe"
	}
	r.Archive = fmt.Sprintf("%s_%s_%s_%s%s", program, version, r.OS, r.Arch, extension)
	binary := filepath.Join(folder, r.OS+"_"+r.Arch, r.Binary)
	if _, err := r.goCommand(ctx, "build", "-buildvcs=auto", "-ldflags=-s -w", "-o", binary, "./cmd/"+program); err != nil {
		return r, err
	}
	files, err := r.licences(ctx)
	if err != nil {
		return r, err
	}
	files[r.Binary], files["LICENSE"], files["NOTICE"], files["README.md"] = binary, "LICENSE", "NOTICE", "README.md"
	archive, err := pack(files)
	if err != nil {
		return r, err
	}
	r.SHA256 = fmt.Sprintf("%x", sha256.Sum256(archive))
	return r, write(filepath.Join(folder, r.Archive), archive)
}

func (r release) goCommand(ctx context.Context, args ...string) (string, error) {
	command := exec.CommandContext(ctx, "go", args...)
	command.Env, command.Stderr = append(os.Environ(), "GOOS="+r.OS, "GOARCH="+r.Arch), os.Stderr
	out, err := command.Output()
	return string(out), err
}
