package main

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

var licenceFile = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents)([-._][\w.-]*)?$`)

// licences returns, by their path in the archive, the licence and notice files of Go and of every linked module.
// It looks in each linked package's folder and its parents, since some modules carry code under other terms.
func (r release) licences(ctx context.Context) (map[string]string, error) {
	listed, err := r.goCommand(ctx, "list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}}\t{{.Dir}}\t{{$.Dir}}{{end}}{{end}}", "./cmd/"+program)
	if err != nil {
		return nil, err
	}
	root, err := r.goCommand(ctx, "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	files := map[string]string{"licenses/go/LICENSE": filepath.Join(strings.TrimSpace(root), "LICENSE")}
	for line := range strings.Lines(listed) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		if len(fields) != 3 {
			continue
		}
		module, moduleFolder, found := fields[0], fields[1], false
		for at := fields[2]; strings.HasPrefix(at, moduleFolder); at = filepath.Dir(at) {
			entries, err := os.ReadDir(at)
			if err != nil {
				return nil, err
			}
			for _, entry := range entries {
				if name := entry.Name(); !entry.IsDir() && licenceFile.MatchString(name) && filepath.Ext(name) != ".go" {
					files[path.Join("licenses", module, filepath.ToSlash(at[len(moduleFolder):]), name)], found = filepath.Join(at, name), true
				}
			}
		}
		if !found {
			return nil, fmt.Errorf("the module %s has no licence file", module)
		}
	}
	return files, nil
}
