// Package snapshotfile is the layout of a snapshot. Each half stays text until its own reader asks for it.
package snapshotfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"regexp"
	"time"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/document"
)

// Format is the newest that can be read, and the one that is written. Raise it when an older reader would misread a file.
// Format 2 has digests, which a reader of format 1 would take for user data.
const Format = 2

// File is a snapshot.
type File struct {
	Format     int       `json:"snapshotFormat"`
	CapturedAt time.Time `json:"capturedAt"`
	// ServerVersion is the Kubernetes version of the cluster's API server, if that was read.
	ServerVersion string `json:"serverVersion,omitempty"`
	// AWS is an array of the documents of an account file.
	AWS json.RawMessage `json:"aws,omitempty"`
	// Reads is an array that says what was asked of the cluster, and Objects a List of what was found.
	Reads   json.RawMessage `json:"clusterReads,omitempty"`
	Objects json.RawMessage `json:"clusterObjects,omitempty"`

	text []byte
}

var opening = regexp.MustCompile(`^\s*\{\s*"snapshotFormat"`)

// Open returns nil for text that is no snapshot. name is for messages.
func Open(name string, text []byte) (*File, error) {
	if !bytes.Contains(text, []byte(`"snapshotFormat"`)) {
		return nil, nil
	}
	file := &File{text: text}
	err := json.Unmarshal(text, file)
	syntax, malformed := errors.AsType[*json.SyntaxError](err)
	switch {
	case file.Format == 0 && !opening.Match(text):
		return nil, nil
	case file.Format > Format:
		return nil, document.Errorf(name, 0, "this snapshot has format %d, and this version reads up to format %d; upgrade kubectl-nodeclass", file.Format, Format)
	case malformed && int(syntax.Offset) >= len(text):
		return nil, document.Errorf(name, 0, "the snapshot is cut off; copy or capture it again")
	case malformed:
		return nil, document.Errorf(name, 1+bytes.Count(text[:syntax.Offset], []byte("\n")), "the snapshot is damaged; capture it again")
	case err != nil || file.Format < 1 || file.CapturedAt.IsZero():
		return nil, document.Errorf(name, 0, "the snapshot's snapshotFormat or capturedAt is damaged; capture it again")
	}
	return file, nil
}

// InPlace returns a half with as many empty lines before it as it has in the file, so that messages give the right line.
func (f *File) InPlace(half json.RawMessage) []byte {
	before := f.text[:bytes.Index(f.text, half)]
	return append(bytes.Repeat([]byte("\n"), bytes.Count(before, []byte("\n"))), half...)
}

// Earlier returns the earlier of two times of capture, of which either may be zero.
func Earlier(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
