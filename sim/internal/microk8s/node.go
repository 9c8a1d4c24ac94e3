package microk8s

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/clusterapi"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/microk8s/api/bootstrap"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

type role string

const (
	first   role = "first"
	joining role = "joining"
	worker  role = "worker"
)

var roleTitles = map[role]string{first: "the first control-plane node", joining: "a joining control-plane node", worker: "a worker"}

// specPaths say where each kind holds a config's spec.
var specPaths = map[string]string{
	"MicroK8sConfig": "spec", "MicroK8sConfigTemplate": "spec.template.spec", "MicroK8sControlPlane": controlPlaneSpec,
}

const controlPlaneSpec = "spec.controlPlaneConfig"

// settings is a config's spec, with zero values for the blocks that it lacks.
type settings struct {
	bootstrap.InitConfiguration
	hasInit, remap bool
}

func readSettings(object *engine.Object) (settings, error) {
	fields, _ := fieldpath.Get(object.Current.Object, specPaths[object.Kind.Kind]).(map[string]any)
	var spec bootstrap.Spec
	if err := engine.Decode(&unstructured.Unstructured{Object: fields}, &spec); err != nil {
		return settings{}, fmt.Errorf("%s: reading %s/%s: %w", object.SourceOf(""), object.Kind.Kind, object.Name, err)
	}
	read := settings{hasInit: spec.Init != nil, remap: true}
	if spec.Init != nil {
		read.InitConfiguration = *spec.Init
	}
	if spec.Cluster != nil && spec.Cluster.PortCompatibilityRemap != nil {
		read.remap = *spec.Cluster.PortCompatibilityRemap
	}
	return read, nil
}

func (s settings) ports() (agent, dqlite string) {
	if s.remap {
		return "30000", "2379"
	}
	return "25000", "19001"
}

// version is a Kubernetes version without its patch number. It is zero if unknown.
type version struct{ major, minor int }

var versionPattern = regexp.MustCompile(`^v?([1-9]\d{0,3})\.(\d{1,4})(\D|$)`)

func parseVersion(text string) version {
	parts := versionPattern.FindStringSubmatch(text)
	if parts == nil {
		return version{}
	}
	major, _ := strconv.Atoi(parts[1])
	minor, _ := strconv.Atoi(parts[2])
	return version{major, minor}
}

func (v version) known() bool {
	return v != version{}
}

// before reports whether the version is known to be older than 1.minor.
func (v version) before(minor int) bool {
	return v.major == 1 && v.minor < minor
}

func (v version) String() string {
	if !v.known() {
		return "<VERSION>"
	}
	return fmt.Sprintf("%d.%d", v.major, v.minor)
}

// node is a config or template as one machine would boot it.
type node struct {
	*engine.Object
	settings
	run     *engine.Run
	role    role
	version version
	// owner is nil if nothing at hand uses the config.
	owner   *clusterapi.MachineSource
	cluster *cluster
	// origin is the MicroK8sControlPlane that a generated config comes from.
	origin *engine.Object
}

func (n *node) initField(name string) string {
	return strings.TrimSuffix(specPaths[n.Kind.Kind]+".initConfiguration."+name, ".")
}

func (n *node) remapField() string {
	return specPaths[n.Kind.Kind] + ".clusterConfiguration.portCompatibilityRemap"
}

func (n *node) find(rule *report.Rule, field, format string, args ...any) {
	n.add(rule, report.Finding{Field: field, Message: fmt.Sprintf(format, args...)})
}

// add points the finding of a generated config at the line of its control plane.
func (n *node) add(rule *report.Rule, finding report.Finding) {
	if n.origin != nil {
		finding.Source = n.origin.SourceOf(inControlPlane(finding.Field))
	}
	n.Find(rule, finding)
}

// inControlPlane respells the field of a generated config as that of its control plane.
func inControlPlane(field string) string {
	if rest, ok := strings.CutPrefix(field, "spec."); ok {
		return controlPlaneSpec + "." + rest
	}
	return field
}

func (n *node) overview() report.Table {
	rows := [][]string{{"role", roleTitles[n.role]}}
	if n.role == joining && n.hasData() { // it may as well have been the first
		rows[0][1] = "a control-plane node"
	}
	if n.owner != nil {
		rows[0][1] += ", of " + n.owner.String()
	}
	if len(n.failures()) == 0 {
		rows = append(rows, []string{"snap", n.channel()})
		if n.role != first && !n.hasData() {
			agent, _ := n.ports()
			rows = append(rows, []string{"joins", cmp.Or(engine.Listed(n.cluster.addresses), "the control plane") + " on port " + agent})
		}
		if addons := n.addons(); len(addons) > 0 {
			rows = append(rows, []string{"addons", strings.Join(addons, ", ")})
		}
		rows = append(rows, []string{"user data", n.size().String()})
	}
	return report.Table{Title: "boots", Rows: rows}
}
