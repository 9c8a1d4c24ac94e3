package document

import (
	"cmp"
	"context"
	"errors"
	"io"

	"go.yaml.in/yaml/v3"
)

// errSplit stands for any fault of syntax in a text that was split and is small enough to be read again whole.
// The parser takes some text that the splitter misjudges, such as a quotation that goes on at the margin.
var errSplit = errors.New("the text does not parse in pieces")

// yamlStream puts documents together again from the pieces that a splitter made of them.
type yamlStream struct {
	yamlReader
	text  []byte
	input *splitter
	trim  Trim

	// open is the document that more pieces may belong to.
	open      *yaml.Node
	documents []Document
	size      int
}

// splitList holds the items of a list that were read one by one.
type splitList struct {
	items []any
	place Place
}

func parseYAML(ctx context.Context, file string, text []byte, trim Trim) ([]Document, error) {
	if plainlyTooMany(text) {
		return nil, TooMany(file)
	}
	read := func(whole bool) ([]Document, error) {
		s := &yamlStream{yamlReader: newYAMLReader(file), text: text, trim: trim, input: &splitter{ctx: ctx, rest: text, whole: whole}}
		return s.read(ctx)
	}
	documents, err := read(false)
	if errors.Is(err, errSplit) {
		return read(true)
	}
	return documents, err
}

func (s *yamlStream) read(ctx context.Context) ([]Document, error) {
	decoder := yaml.NewDecoder(s.input)
	for {
		var root yaml.Node
		err := decoder.Decode(&root)
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case errors.Is(err, io.EOF):
			err = s.finish()
			return s.documents, err
		case s.input.pieceBytes > maxPieceBytes:
			return nil, Errorf(s.file, s.input.lines, "one document, or one item of its list, is larger than the limit of 32 MiB; export it with -o yaml or -o json")
		case err != nil:
			return nil, cmp.Or(s.finish(), s.syntaxError(err))
		}
		if err := s.take(root.Content[0]); err != nil {
			return nil, err
		}
	}
}

func (s *yamlStream) syntaxError(cause error) error {
	if len(s.input.markers) > 0 && len(s.text) <= smallText {
		return errSplit
	}
	return explainSyntax(s.file, s.text, cause, s.input)
}

func (s *yamlStream) take(piece *yaml.Node) error {
	s.renumber(piece)
	isOpen := s.open != nil && isBlockMapping(s.open)
	switch {
	case piece.Tag == itemTag && isOpen && len(piece.Content) == 1 && awaitsValue(s.open):
		return s.takeItem(piece)
	case piece.Tag == restTag && isOpen && isBlockMapping(piece):
		s.open.Content = append(s.open.Content, piece.Content...)
		return nil
	case piece.Tag == itemTag || piece.Tag == restTag:
		return s.syntaxError(errors.New("did not find expected key"))
	}
	err := s.finish()
	s.open = piece
	return err
}

func (s *yamlStream) renumber(node *yaml.Node) {
	node.Line = s.input.lineInText(node.Line)
	for _, child := range node.Content {
		s.renumber(child)
	}
}

func isBlockMapping(node *yaml.Node) bool {
	return node.Kind == yaml.MappingNode && node.Style&yaml.FlowStyle == 0
}

// awaitsValue reports whether nothing follows a mapping's last key.
func awaitsValue(mapping *yaml.Node) bool {
	last := mapping.Content[len(mapping.Content)-1]
	return last.Kind == yaml.ScalarNode && last.Value == "" && last.Style == 0 && last.Anchor == ""
}

func (s *yamlStream) takeItem(piece *yaml.Node) error {
	key, slot := s.open.Content[len(s.open.Content)-2], s.open.Content[len(s.open.Content)-1]
	value, place, err := s.value(piece.Content[0], itemDepth)
	if err != nil {
		return err
	}
	if key.Value == itemsKey {
		value, place = s.trim.apply(value, place, s.openKind())
	}
	list := s.lists[slot]
	list.items = append(list.items, value)
	list.place.add("", place)
	if s.lists[slot] = list; len(list.items) > MaxItems {
		return TooMany(s.file)
	}
	return nil
}

func (s *yamlStream) openKind() string {
	for i := 0; i < len(s.open.Content); i += 2 {
		if s.open.Content[i].Value == kindKey {
			return s.open.Content[i+1].Value
		}
	}
	return ""
}

// finish turns the open document into a value.
func (s *yamlStream) finish() error {
	if s.open == nil {
		return nil
	}
	value, place, err := s.value(s.open, 1)
	if err != nil {
		return err
	}
	s.open = nil
	clear(s.lists)
	if s.size += place.Size; s.aliasValues > 0 && s.size > MaxFileBytes {
		return Errorf(s.file, place.Line, "with aliases expanded, larger than the limit of 256 MiB")
	}
	if value != nil {
		value, place = s.trim.apply(value, place, "")
		s.documents = append(s.documents, Document{Value: value, Place: place})
	}
	if len(s.documents) > MaxItems {
		return TooMany(s.file)
	}
	return nil
}
