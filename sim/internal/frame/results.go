package frame

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// ignoreAnnotation lists, on one object, the rules to silence.
const ignoreAnnotation = "kubectl-nodeclass/ignore"

var severityOrder = []report.Severity{report.Error, report.Warning, report.Note}

func (s *simulation) report(objects []*engine.Object) *report.Report {
	rep := &report.Report{
		Format:    report.Format,
		Engines:   engines.Versions(),
		Results:   []report.Result{},
		Skipped:   s.skipped,
		Terraform: s.resourceChanges(),
		Unchecked: orEmpty(slices.Concat(s.input.Caveats, s.run.AllUnchecked())),
		Silence:   report.Silence{Everywhere: s.input.Ignore, ByRef: map[string][]string{}},
	}
	if captured := s.input.CapturedAt; !captured.IsZero() {
		rep.CapturedAt, rep.Age = captured.UTC().Format(time.RFC3339), s.run.Now.Sub(captured)
	}
	for _, object := range objects {
		if !object.Subject || object.Current == nil && !object.Rejected() {
			continue
		}
		if ignored := ignoredRules(object); len(ignored) > 0 {
			named := report.Result{Kind: object.Kind.Kind, Namespace: object.Namespace, Name: object.Name}
			rep.Silence.ByRef[named.Ref()] = ignored
		}
		always := object.Kind.Role == engine.Simulated || object.Kind.Role == engine.Workload
		if result := s.result(object); always || result.Verdict != report.Ready || len(result.Findings) > 0 {
			rep.Results = append(rep.Results, result)
		} else if object.Manifest != nil {
			rep.Admitted++
		}
	}
	if s.asked.target == nil {
		rep.Results = append(rep.Results, s.input.Forecast.Pending...)
	}
	return rep
}

func (s *simulation) result(object *engine.Object) report.Result {
	result, content := object.Result, object.Current
	if object.Rejected() {
		result.Verdict = report.Rejected
		if content = object.Manifest.DeepCopy(); result.Object != nil {
			content.Object = result.Object
		}
	}
	result.APIVersion, result.Kind = content.GetAPIVersion(), object.Kind.Kind
	result.Namespace, result.Name, result.Source = object.Namespace, object.Name, object.SourceOf("")
	result.Object = publishable(object.Kind, content)
	result.Private = engines.PrivateFields(object.Kind).Texts(result.Object)
	if result.Verdict == "" && object.Kind.Role == engine.Simulated {
		result.Verdict = report.Unknown
	}
	result.OnlyAdmitted = result.Verdict == "" && !object.Kind.Explained && !object.StoredAsReady()
	result.Verdict = cmp.Or(result.Verdict, report.Ready)

	ignored := slices.Concat(s.input.Ignore, ignoredRules(object))
	result.Findings = slices.DeleteFunc(slices.Clone(result.Findings), func(f report.Finding) bool { return slices.Contains(ignored, f.Rule) })
	slices.SortStableFunc(result.Findings, func(a, b report.Finding) int {
		return slices.Index(severityOrder, a.Severity) - slices.Index(severityOrder, b.Severity)
	})
	for i := range result.Findings {
		result.Findings[i].Private = inScript(object.Kind, result.Findings[i].Field)
		if object.Origin != nil || result.Findings[i].Private { // the edit belongs elsewhere, or must not be repeated
			result.Findings[i].Edit = report.Edit{}
		}
	}
	for i := range result.Rejections {
		result.Rejections[i].Private = inScript(object.Kind, result.Rejections[i].Field)
	}
	result.Rejections, result.Findings, result.Unchecked = orEmpty(result.Rejections), orEmpty(result.Findings), orEmpty(result.Unchecked)
	return result
}

// publishable returns an object as a report may show it. Of a Secret that is only its identity.
func publishable(kind *engine.Kind, content *unstructured.Unstructured) map[string]any {
	shown := content.DeepCopy()
	if kind == engine.Secret {
		shown = &unstructured.Unstructured{}
		shown.SetGroupVersionKind(content.GroupVersionKind())
		shown.SetNamespace(content.GetNamespace())
		shown.SetName(content.GetName())
	}
	unstructured.RemoveNestedField(shown.Object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
	for _, key := range []string{"annotations", "creationTimestamp"} {
		value, _, _ := unstructured.NestedFieldNoCopy(shown.Object, "metadata", key)
		if fields, isMap := value.(map[string]any); value == nil || isMap && len(fields) == 0 {
			unstructured.RemoveNestedField(shown.Object, "metadata", key)
		}
	}
	return shown.Object
}

// orEmpty keeps a list from being null in JSON.
func orEmpty[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}

// inScript reports whether a path leads into user data, a command or another field that often holds tokens.
func inScript(kind *engine.Kind, path string) bool {
	return engines.PrivateFields(kind).Names(path)
}

// markPrivate keeps a changed field's values out of the formats that get published, if either may hold a token.
func markPrivate(kind *engine.Kind, field *report.Field) {
	fields := engines.PrivateFields(kind)
	field.Private = field.Private || fields.Within(field.Path, field.Before) || fields.Within(field.Path, field.After)
}
