// Package applier merges a manifest over a stored object as the tool that applies it would.
package applier

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Tool is a way to apply a manifest. It is "" where that cannot be told.
type Tool string

// The tools. Helm is its own merge, which is that of Helm 3; where Helm applies server-side, the tool is ServerSide.
const (
	Kubectl    Tool = "kubectl"
	ServerSide Tool = "server-side"
	Helm       Tool = "helm"
)

// The field managers that behave in a way of their own.
const (
	fluxManager = "kustomize-controller"
	argoManager = "argocd-controller"
)

// The labels and annotations by which a tool marks what it has applied.
const (
	HelmRelease       = "meta.helm.sh/release-name"
	FluxRelease       = "helm.toolkit.fluxcd.io/name"
	FluxKustomization = "kustomize.toolkit.fluxcd.io/name"
	ArgoTracking      = "argocd.argoproj.io/tracking-id"
	ArgoInstance      = "argocd.argoproj.io/instance"
	ChartInstance     = "app.kubernetes.io/instance"
)

// Marks are what tools add to every manifest that they apply.
var Marks = []string{
	HelmRelease, "meta.helm.sh/release-namespace", "app.kubernetes.io/managed-by",
	FluxRelease, "helm.toolkit.fluxcd.io/namespace",
	FluxKustomization, "kustomize.toolkit.fluxcd.io/namespace",
	ArgoTracking, ArgoInstance, ChartInstance,
}

// Applier is who applies an object.
type Applier struct {
	Tool    Tool
	Manager string
}

// Chosen returns the applier that a user has set. A manager alone means server-side apply.
func Chosen(tool, manager string) (Applier, error) {
	switch chosen := Tool(tool); {
	case !slices.Contains([]Tool{"", Kubectl, ServerSide, Helm}, chosen):
		return Applier{}, fmt.Errorf("the applier %q is none of %s, %s and %s", tool, Kubectl, ServerSide, Helm)
	case chosen == "" && manager != "":
		return Applier{ServerSide, manager}, nil
	default:
		return Applier{chosen, manager}, nil
	}
}

// Of returns the applier of a stored object: the chosen one, with what that leaves open taken from the object.
func Of(stored *unstructured.Unstructured, chosen Applier) Applier {
	shown := shownBy(stored)
	switch {
	case chosen.Tool == "":
		return shown
	case chosen.Tool == Helm && chosen.Manager == "":
		return helmOf(stored)
	case chosen.Tool == ServerSide && shown.Tool == ServerSide:
		return Applier{ServerSide, cmp.Or(chosen.Manager, shown.Manager)}
	default:
		return Applier{chosen.Tool, cmp.Or(chosen.Manager, "kubectl")}
	}
}

// IsManifest reports whether an object of the state shows no sign of having been in a cluster.
func IsManifest(stored *unstructured.Unstructured) bool {
	return stored.GetUID() == "" && stored.Object["status"] == nil && len(stored.GetManagedFields()) == 0
}

func shownBy(stored *unstructured.Unstructured) Applier {
	labels, annotations := stored.GetLabels(), stored.GetAnnotations()
	main, managed := mainAuthor(stored)
	_, hasLastApplied := annotations[corev1.LastAppliedConfigAnnotation]
	switch {
	case IsManifest(stored):
		return Applier{Tool: Kubectl}
	case annotations[HelmRelease] != "" || managed && isHelm(main):
		return helmOf(stored)
	case managed && main.Operation == metav1.ManagedFieldsOperationApply:
		return Applier{ServerSide, main.Manager}
	case labels[FluxKustomization] != "":
		return Applier{ServerSide, fluxManager}
	case hasLastApplied:
		return Applier{Tool: Kubectl}
	case annotations[ArgoTracking] != "" || labels[ArgoInstance] != "":
		return Applier{ServerSide, argoManager} // its client-side apply would have left the annotation
	default:
		return Applier{}
	}
}

// mainAuthor returns, of the managers that apply manifests, the one that owns most of the spec.
func mainAuthor(stored *unstructured.Unstructured) (main metav1.ManagedFieldsEntry, found bool) {
	most := 0
	for _, entry := range entriesOf(stored) {
		applies := entry.Operation == metav1.ManagedFieldsOperationApply
		if !applies && !isHelm(entry) && !ownsLastApplied(entry) {
			continue
		}
		if owned := specFieldsOf(entry); owned > most || owned == most && owned > 0 && applies {
			main, most = entry, owned
		}
	}
	return main, most > 0
}

func helmOf(stored *unstructured.Unstructured) Applier {
	helm := Applier{Tool: Helm}
	for _, entry := range entriesOf(stored) {
		switch {
		case !isHelm(entry):
		case entry.Operation == metav1.ManagedFieldsOperationApply:
			return Applier{ServerSide, entry.Manager}
		default:
			helm.Manager = entry.Manager
		}
	}
	return helm
}

// isHelm goes by the name of the program that links Helm: helm, helm-controller, terraform-provider-helm_v3.
func isHelm(entry metav1.ManagedFieldsEntry) bool {
	return strings.Contains(strings.ToLower(entry.Manager), "helm")
}
