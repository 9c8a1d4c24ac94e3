package document

import "bytes"

// plainlyTooMany reads from the lines alone whether YAML has more than MaxItems documents, or a top-level list of more items.
// The parser would take many seconds, and a gigabyte, to find that out.
func plainlyTooMany(text []byte) bool {
	documents, items, inDocument, afterKey := 0, 0, false, false
	var dash []byte // how each item of the current list starts
	for line := range bytes.Lines(text) {
		content := bytes.TrimSpace(line)
		switch {
		case len(content) == 0 || content[0] == '#':
			continue
		case bytes.HasPrefix(line, []byte("---")):
			inDocument, dash = false, nil
			continue
		case !inDocument:
			documents, inDocument = documents+1, true
		}
		indent := len(line) - len(bytes.TrimLeft(line, " "))
		isItem := bytes.HasPrefix(content, []byte("- "))
		switch {
		case isItem && afterKey:
			dash, items = line[:indent+2], 1
		case dash != nil && bytes.HasPrefix(line, dash):
			items++
		case indent == 0:
			dash = nil
		}
		if afterKey = indent == 0 && !isItem && bytes.HasSuffix(content, []byte(":")); max(documents, items) > MaxItems {
			return true
		}
	}
	return false
}
