package admission

import (
	"maps"
	"sync"

	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
)

// ruleCompiler compiles a schema's CEL rules, which takes longer than all else in a run over one object.
// A rule on a field that an object lacks never runs, so the first object gets only the rules of its own fields.
// The first one that needs more pays for all.
type ruleCompiler struct {
	structural *structuralschema.Structural

	mu        sync.Mutex
	compiled  *structuralschema.Structural
	validator *cel.Validator
}

func (c *ruleCompiler) validatorFor(object map[string]any) *cel.Validator {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.compiled == nil:
		c.compiled = withRulesOf(c.structural, object)
	case c.compiled == c.structural || hasRulesOf(c.compiled, c.structural, object):
		return c.validator
	default:
		c.compiled = c.structural
	}
	c.validator = cel.NewValidator(c.compiled, true, celconfig.PerCallLimit)
	return c.validator
}

// withRulesOf copies a schema without the rules of the fields that a value lacks. It looks into maps only.
func withRulesOf(schema *structuralschema.Structural, value any) *structuralschema.Structural {
	if value == nil {
		return withoutRules(schema)
	}
	kept := *schema
	if fields, ok := value.(map[string]any); ok {
		kept.Properties = maps.Clone(schema.Properties)
		for name, property := range schema.Properties {
			kept.Properties[name] = *withRulesOf(&property, fields[name])
		}
	}
	return &kept
}

func withoutRules(schema *structuralschema.Structural) *structuralschema.Structural {
	bare := schema.DeepCopy()
	visitor := structuralschema.Visitor{Structural: func(node *structuralschema.Structural) bool {
		node.XValidations = nil
		return true
	}}
	visitor.Visit(bare)
	return bare
}

// hasRulesOf reports whether compiled has every rule of full that can run on a value.
func hasRulesOf(compiled, full *structuralschema.Structural, value any) bool {
	fields, isMap := value.(map[string]any)
	if !isMap || len(full.Properties) == 0 {
		return value == nil || countRules(compiled) == countRules(full)
	}
	for name, field := range fields {
		if ours, theirs := compiled.Properties[name], full.Properties[name]; !hasRulesOf(&ours, &theirs, field) {
			return false
		}
	}
	return len(compiled.XValidations) == len(full.XValidations)
}

func countRules(schema *structuralschema.Structural) int {
	if schema == nil {
		return 0
	}
	count := len(schema.XValidations) + countRules(schema.Items)
	if schema.AdditionalProperties != nil {
		count += countRules(schema.AdditionalProperties.Structural)
	}
	for _, property := range schema.Properties {
		count += countRules(&property)
	}
	return count
}
