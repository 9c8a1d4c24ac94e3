package boot

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	kubelet "k8s.io/kubelet/config/v1beta1"
	strictjson "sigs.k8s.io/json"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/document"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/near"
)

// Misfit is a field that a Go type does not take.
type Misfit struct {
	Path string
	// Unknown means that the type has no such field. Otherwise the value is what does not fit.
	Unknown bool
	// Words say what is wrong, without the value.
	Words string
}

// kubeletConfiguration is the kubelet's own type, with the fields that 1.36 and 1.37 have added to the linked one.
type kubeletConfiguration struct {
	kubelet.KubeletConfiguration `json:",inline"`

	DefaultPodSysctls       any `json:"defaultPodSysctls"`
	MemoryReservationPolicy any `json:"memoryReservationPolicy"`
	TLSCurvePreferences     any `json:"tlsCurvePreferences"`
}

// KubeletMisfits returns the fields of a kubelet configuration that the kubelet does not take. path is where it stands.
func KubeletMisfits(path string, config map[string]any) []Misfit {
	return misfits[kubeletConfiguration](path, config)
}

// misfits runs Kubernetes' JSON decoder. That stops at the first wrong type and does not always name the field,
// so it gets ever smaller parts of the document, until each fault stands alone.
func misfits[T any](path string, fields map[string]any) []Misfit {
	search := misfitSearch{target: reflect.TypeFor[T](), root: path}
	return search.narrow(nil, fields)
}

type misfitSearch struct {
	target reflect.Type
	root   string
}

// decode tries a document that holds nothing but one value.
func (s misfitSearch) decode(steps []fieldpath.Step, value any) (unknown bool, err error) {
	for _, step := range slices.Backward(steps) {
		if step.IsIndex {
			value = []any{value}
		} else {
			value = map[string]any{step.Key: value}
		}
	}
	text, err := json.Marshal(value)
	if err != nil {
		return false, err
	}
	unknownFields, err := strictjson.UnmarshalStrict(text, reflect.New(s.target).Interface(), strictjson.DisallowUnknownFields)
	return len(unknownFields) > 0, err
}

func (s misfitSearch) fits(steps []fieldpath.Step, value any) bool {
	unknown, err := s.decode(steps, value)
	return !unknown && err == nil
}

func (s misfitSearch) narrow(steps []fieldpath.Step, value any) []Misfit {
	unknown, err := s.decode(steps, value)
	if !unknown && err == nil {
		return nil
	}
	var found []Misfit
	if fields, isMap := value.(map[string]any); isMap && s.fits(steps, map[string]any{}) {
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			found = append(found, s.narrow(append(slices.Clip(steps), fieldpath.Step{Key: key}), fields[key])...)
		}
	}
	if items, isList := value.([]any); isList && s.fits(steps, []any{}) {
		for i, item := range items {
			found = append(found, s.narrow(append(slices.Clip(steps), fieldpath.Step{Index: i, IsIndex: true}), item)...)
		}
	}
	switch {
	case len(found) > 0:
		return found
	case err == nil:
		return []Misfit{s.unknownField(steps)}
	default:
		return []Misfit{{Path: s.path(steps), Words: s.path(steps) + " " + wrongValue(value, err)}}
	}
}

func (s misfitSearch) path(steps []fieldpath.Step) string {
	return fieldpath.Join(append(fieldpath.Split(s.root), steps...))
}

func (s misfitSearch) unknownField(steps []fieldpath.Step) Misfit {
	parent := steps[:len(steps)-1]
	name := steps[len(steps)-1].Key
	words := fmt.Sprintf("there is no field %q", name)
	if path := s.path(parent); path != "" {
		words += " in " + path
	}
	if meant, ok := near.Closest(name, fieldsAt(s.target, parent)); ok {
		words += " (did you mean " + meant + "?)"
	}
	return Misfit{Path: s.path(steps), Unknown: true, Words: words}
}

// fieldsAt returns the JSON names of the struct that some steps lead to.
func fieldsAt(target reflect.Type, steps []fieldpath.Step) []string {
	switch {
	case target.Kind() == reflect.Pointer:
		return fieldsAt(target.Elem(), steps)
	case len(steps) > 0 && (target.Kind() == reflect.Slice || target.Kind() == reflect.Map):
		return fieldsAt(target.Elem(), steps[1:])
	case target.Kind() != reflect.Struct:
		return nil
	}
	var names []string
	for _, field := range reflect.VisibleFields(target) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case name == "":
		case len(steps) == 0:
			names = append(names, name)
		case name == steps[0].Key:
			return fieldsAt(field.Type, steps[1:])
		}
	}
	return names
}

// wrongValue does not pass the decoder's error on, since that may quote the value.
func wrongValue(value any, err error) string {
	mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return "has a value that does not parse"
	}
	return fmt.Sprintf("is %s, and must be %s", kindOf(value), document.Wanted(mismatch.Type))
}
