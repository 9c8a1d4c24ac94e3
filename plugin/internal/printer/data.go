package printer

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode"

	"sigs.k8s.io/yaml"
)

// Data writes a value as JSON or YAML.
func Data(w io.Writer, value any, format Format) error {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	text := escapeControls(buffer.Bytes())
	// The YAML emitter would write a character that reverses text as it is. JSON can escape it, and is YAML too.
	if format == YAML && !bytes.ContainsFunc(buffer.Bytes(), isBidiControl) {
		var err error
		if text, err = yaml.JSONToYAML(text); err != nil {
			return err
		}
	}
	_, err := w.Write(text)
	return err
}

func isBidiControl(r rune) bool {
	return r > unicode.MaxASCII && unicode.Is(unicode.Bidi_Control, r)
}

// escapeControls escapes the control characters that JSON allows in a string, but a terminal obeys.
func escapeControls(text []byte) []byte {
	obeyed := func(r rune) bool { return r >= 0x7f && (unicode.IsControl(r) || isBidiControl(r)) }
	if !bytes.ContainsFunc(text, obeyed) {
		return text
	}
	var escaped bytes.Buffer
	for _, r := range string(text) {
		if obeyed(r) {
			fmt.Fprintf(&escaped, `\u%04x`, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.Bytes()
}
