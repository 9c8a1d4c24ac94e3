package document

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

var errNotJSON = errors.New("not valid JSON")

type jsonReader struct {
	file    string
	text    []byte
	decoder *json.Decoder
	// line is that of the byte at offset. Both only move forward.
	line, offset int
}

func parseJSON(ctx context.Context, file string, text []byte) ([]Document, error) {
	r := &jsonReader{file: file, text: text, decoder: json.NewDecoder(bytes.NewReader(text)), line: 1}
	r.decoder.UseNumber()
	var documents []Document
	for len(bytes.TrimSpace(text[r.offset:])) > 0 {
		value, place, err := r.value(ctx, 1)
		if err != nil {
			return nil, err
		}
		if documents = append(documents, Document{Value: value, Place: place}); len(documents) > MaxItems {
			return nil, TooMany(file)
		}
	}
	return documents, nil
}

func (r *jsonReader) token() (json.Token, error) {
	token, err := r.decoder.Token()
	end := int(r.decoder.InputOffset())
	r.line += bytes.Count(r.text[r.offset:end], []byte("\n"))
	r.offset = end
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return nil, fmt.Errorf("%s: %w: the file is cut off", Source(r.file, r.line), errNotJSON)
	case err != nil:
		return nil, fmt.Errorf("%s: %w: %w", Source(r.file, r.line), errNotJSON, err)
	}
	return token, nil
}

func (r *jsonReader) value(ctx context.Context, depth int) (any, Place, error) {
	token, err := r.token()
	if err != nil {
		return nil, Place{}, err
	}
	place := Place{Line: r.line}
	switch token := token.(type) {
	case json.Delim:
		if depth > maxDepth {
			return nil, place, tooDeep(r.file, r.line)
		}
		if token == '{' {
			return r.object(ctx, place, depth)
		}
		return r.list(ctx, place, depth)
	case json.Number:
		place.Size = len(token)
		if whole, err := token.Int64(); err == nil {
			return whole, place, nil
		}
		number, err := token.Float64()
		if err != nil {
			return nil, place, Errorf(r.file, r.line, "a number is out of range; put it in quotes if it is text")
		}
		return number, place, nil
	case string:
		place.Size = len(token)
		return token, place, checkText(r.file, r.line, token)
	default:
		return token, place, nil
	}
}

func (r *jsonReader) object(ctx context.Context, place Place, depth int) (any, Place, error) {
	fields := map[string]any{}
	for r.decoder.More() {
		token, err := r.token()
		if err != nil {
			return nil, place, err
		}
		key, _ := token.(string)
		line := r.line
		if _, seen := fields[key]; seen {
			return nil, place, duplicateKey(r.file, line, key, place.Key(key).Line)
		}
		value, child, err := r.value(ctx, depth+1)
		if err != nil {
			return nil, place, err
		}
		if child.Line = line; len(fields) == 0 {
			place.Line = line
		}
		fields[key] = value
		place.add(key, child)
	}
	_, err := r.token()
	return fields, place, errors.Join(err, ctx.Err())
}

func (r *jsonReader) list(ctx context.Context, place Place, depth int) (any, Place, error) {
	items := []any{}
	for r.decoder.More() {
		value, child, err := r.value(ctx, depth+1)
		if err != nil {
			return nil, place, err
		}
		if items = append(items, value); len(items) > MaxItems {
			return nil, place, TooMany(r.file)
		}
		place.add("", child)
	}
	_, err := r.token()
	return items, place, err
}
