package engine

import "github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"

// The parts of a controller's Deployment that say where and how often it runs, and not what it decides.
var (
	harmlessInDeployment = []string{"replicas", "strategy", "revisionHistoryLimit", "progressDeadlineSeconds", "minReadySeconds", "template.metadata"}
	harmlessInPod        = []string{
		"affinity", "nodeSelector", "tolerations", "topologySpreadConstraints", "priorityClassName", "schedulerName", "securityContext",
		"dnsPolicy", "dnsConfig", "restartPolicy", "terminationGracePeriodSeconds", "imagePullSecrets", "serviceAccount",
	}
	harmlessInContainer = []string{
		"resources", "livenessProbe", "readinessProbe", "startupProbe", "ports", "securityContext", "imagePullPolicy",
		"terminationMessagePath", "terminationMessagePolicy",
	}
)

// VouchForControllers vouches for the edits of the controllers' Deployments that leave their versions and settings alone,
// and for installing one where none of the objects that it would take up is stored.
func (r *Run) VouchForControllers() {
	for _, object := range r.Subjects(Deployment) {
		object.VouchForLabels()
		object.VouchHarmless(Below("spec", harmlessInDeployment...)...)
		object.VouchHarmless(Below("spec.template.spec", harmlessInPod...)...)
		object.VouchHarmless(Below("spec.template.spec.containers", harmlessInContainer...)...)
		if object.Change.Action == report.Create && !r.storesWorkFor(object.Runs()) {
			object.VouchForExistence()
		}
	}
}

func (r *Run) storesWorkFor(controller string) bool {
	for _, object := range r.objects {
		group := object.Kind.Group
		if object.Stored != nil && GroupBearsOnNodes(group) && OfClusterAPI(group) != (controller == KarpenterController) {
			return true
		}
	}
	return false
}

// Below returns the paths of some fields of a parent.
func Below(parent string, fields ...string) []string {
	paths := make([]string, len(fields))
	for i, field := range fields {
		paths[i] = parent + "." + field
	}
	return paths
}
