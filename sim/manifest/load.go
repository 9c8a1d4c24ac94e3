package manifest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/document"
)

// Options say what to read, as kubectl's -f, -R and -k do.
type Options struct {
	// Paths are files, folders, URLs, or "-" for Stdin.
	Paths     []string
	Recursive bool
	Kustomize string
	Stdin     io.Reader
	// StdinName stands for Stdin in sources and errors. The default is <stdin>.
	StdinName string
	// Variables gives the value of a ${NAME}. When it is nil, nothing is substituted.
	Variables func(name string) (value string, set bool)
}

type text struct {
	name    string
	content []byte
	// generated text has no lines that a person could look up.
	generated bool
}

// Load returns the objects of every input, in order. It may return none.
func Load(ctx context.Context, options Options) ([]*Object, error) {
	texts, err := readTexts(ctx, options)
	if err != nil {
		return nil, err
	}
	if options.Variables != nil {
		if err := substitute(texts, options.Variables); err != nil {
			return nil, err
		}
	}
	var objects []*Object
	for _, t := range texts {
		parsed, err := Parse(ctx, t.name, t.content)
		if err != nil {
			return nil, err
		}
		if t.generated {
			for _, object := range parsed {
				object.place = document.Place{}
			}
		}
		if objects = append(objects, parsed...); len(objects) > document.MaxItems {
			return nil, document.TooMany(t.name)
		}
	}
	return objects, nil
}

func readTexts(ctx context.Context, options Options) ([]text, error) {
	var texts []text
	for _, path := range options.Paths {
		read, err := readPath(ctx, path, options)
		if err != nil {
			return nil, err
		}
		texts = append(texts, read...)
	}
	if options.Kustomize != "" {
		content, err := kustomize(options.Kustomize)
		if err != nil {
			return nil, fmt.Errorf("building the kustomization in %s: %w", options.Kustomize, err)
		}
		texts = append(texts, text{name: options.Kustomize, content: content, generated: true})
	}
	return texts, nil
}

func readPath(ctx context.Context, path string, options Options) ([]text, error) {
	switch {
	case path == "-" && options.Stdin == nil:
		return nil, errors.New("standard input cannot be read here; name a file")
	case path == "-":
		name := cmp.Or(options.StdinName, "<stdin>")
		content, err := document.Read(ctx, name, options.Stdin)
		return []text{{name: name, content: content}}, err
	case strings.HasPrefix(path, "http://") || strings.HasPrefix(path, "https://"):
		content, err := download(ctx, path)
		return []text{{name: path, content: content}}, err
	}
	files, err := document.Files(path, options.Recursive)
	if err != nil {
		return nil, err
	}
	texts := make([]text, len(files))
	for i, file := range files {
		texts[i].name = file
		if texts[i].content, err = document.ReadFile(ctx, file); err != nil {
			return nil, err
		}
	}
	return texts, nil
}

func download(ctx context.Context, url string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", url, err)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", url, err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("reading %s: the server answered %s", url, response.Status)
	}
	return document.Read(ctx, url, response.Body)
}

func kustomize(folder string) ([]byte, error) {
	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionLegacy // as kubectl -k
	resources, err := krusty.MakeKustomizer(options).Run(filesys.MakeFsOnDisk(), folder)
	if err != nil {
		return nil, err
	}
	return resources.AsYaml()
}
