package edit

import (
	"maps"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"
)

// update makes a node that holds before hold after, touching as little as it can.
func update(node *yaml.Node, before, after any) error {
	if reflect.DeepEqual(before, after) {
		return nil
	}
	oldFields, wasMap := before.(map[string]any)
	newFields, isMap := after.(map[string]any)
	oldItems, wasList := before.([]any)
	newItems, isList := after.([]any)
	switch {
	case wasMap && isMap && node.Kind == yaml.MappingNode:
		return updateFields(node, oldFields, newFields)
	case wasList && isList && node.Kind == yaml.SequenceNode:
		return updateItems(node, oldItems, newItems)
	}
	old := *node
	if err := node.Encode(after); err != nil {
		return err
	}
	node.HeadComment, node.LineComment, node.FootComment, node.Anchor = old.HeadComment, old.LineComment, old.FootComment, old.Anchor
	if node.Tag == "!!str" && node.Style == 0 && old.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
		node.Style = old.Style
	}
	return nil
}

func updateFields(node *yaml.Node, before, after map[string]any) error {
	var content []*yaml.Node
	written := map[string]bool{}
	for pair := range slices.Chunk(node.Content, 2) {
		key := pair[0].Value
		_, had := before[key] // false for a merge key
		if value, has := after[key]; has || !had {
			if err := update(pair[1], before[key], value); err != nil {
				return err
			}
			content, written[key] = append(content, pair...), true
		}
	}
	for _, key := range slices.Sorted(maps.Keys(after)) {
		if !written[key] && !reflect.DeepEqual(before[key], after[key]) {
			var added yaml.Node
			if err := added.Encode(map[string]any{key: after[key]}); err != nil {
				return err
			}
			content = append(content, added.Content...)
		}
	}
	node.Content = content
	return nil
}

func updateItems(node *yaml.Node, before, after []any) error {
	for i, item := range after {
		// Items that are gone take their own comments along, not those of the last ones.
		for len(before) > len(after) && !reflect.DeepEqual(before[i], item) {
			node.Content, before = slices.Delete(node.Content, i, i+1), slices.Concat(before[:i], before[i+1:])
		}
		if i == len(before) {
			node.Content, before = append(node.Content, &yaml.Node{}), append(slices.Clip(before), struct{}{})
		}
		if err := update(node.Content[i], before[i], item); err != nil {
			return err
		}
	}
	node.Content = node.Content[:len(after)]
	return nil
}
