package machine

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	infrav1 "sigs.k8s.io/cluster-api-provider-aws/v2/api/v1beta2"
	"sigs.k8s.io/cluster-api-provider-aws/v2/pkg/cloud/scope"
	ec2service "sigs.k8s.io/cluster-api-provider-aws/v2/pkg/cloud/services/ec2"
	clusterv1beta1 "sigs.k8s.io/cluster-api/api/core/v1beta1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	conditions "sigs.k8s.io/cluster-api/util/deprecated/v1beta1/conditions"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/awsapi"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/capi"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines/capa/cluster"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines/capa/kinds"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines/capa/overlay"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/joining"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/rights"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// attempt is the controller's reconcile of one machine.
type attempt struct {
	// object gets the findings: the AWSMachine, or the template of a clone.
	object  *engine.Object
	machine *infrav1.AWSMachine
	spec    *infrav1.AWSMachineSpec
	// source is zero if nothing at hand owns the machine.
	source capi.MachineSource
	infra  *cluster.Infrastructure
	ec2    *launchEC2
	// audit has the controller's calls. It is nil until they start.
	audit *rights.Audit
	// asked means that why is about the machine, so that an instance which exists is checked too.
	asked bool

	service *ec2service.Service
	scope   *scope.MachineScope
	// instance is the one that exists already, if any.
	instance   *infrav1.Instance
	additional []report.Choice
	verdict    report.Verdict
}

func newAttempt(run *engine.Run, object *engine.Object, machine *infrav1.AWSMachine, source capi.MachineSource, infra *cluster.Infrastructure) *attempt {
	a := &attempt{object: object, machine: machine.DeepCopy(), source: source, infra: infra, verdict: report.Unknown, asked: run.Explaining}
	a.spec, a.ec2 = &a.machine.Spec, &launchEC2{EC2: overlay.New(infra.Facts, run.Now, infra.Layer), attempt: a}
	infrav1.SetDefaults_AWSMachineSpec(a.spec)
	return a
}

func (a *attempt) isClone() bool {
	return a.object.Kind == kinds.MachineTemplate.Kind
}

// path returns where the object has a field of a machine's spec.
func (a *attempt) path(field string) string {
	return specPath(a.object, field)
}

func specPath(object *engine.Object, field string) string {
	spec := "spec"
	if object.Kind == kinds.MachineTemplate.Kind {
		spec = "spec.template.spec"
	}
	if field == "" {
		return spec
	}
	return spec + "." + field
}

func (a *attempt) find(rule *report.Rule, field, format string, args ...any) {
	a.object.Findf(rule, a.path(field), format, args...)
}

// reconcile follows the controller's reconcileNormal.
func (a *attempt) reconcile(ctx context.Context) {
	a.object.AddUnchecked(a.infra.Unchecked...)
	defer func() { a.object.AddUnchecked(a.ec2.Facts.Gaps()...) }()
	a.checkSpec()
	status := a.machine.Status
	switch {
	case status.FailureReason != nil || status.FailureMessage != nil:
		a.verdict = report.NotReady
		a.find(instanceDown, "", "the machine has failed for good, and the controller leaves it alone: %s", *cmp.Or(status.FailureMessage, status.FailureReason))
	case a.infra.Failure != nil:
		a.waitForCluster()
		a.checkWithoutRequest(ctx)
	case a.infra.Scope == nil:
		a.checkWithoutRequest(ctx)
	default:
		a.object.AddUnchecked(cluster.Paused(a.infra.Cluster, a.object)...)
		if crash := engine.Recover(func() { a.launch(ctx) }); crash != nil {
			a.stop(ctx, a.ec2.Crashed(crash))
		}
		if a.ec2.request == nil && a.instance == nil {
			a.checkWithoutRequest(ctx)
		}
	}
	if a.verdict != report.Unknown {
		conditions.SetSummary(a.machine, conditions.WithConditions(a.counted()...), conditions.WithStepCounter())
	}
}

func (a *attempt) counted() []clusterv1beta1.ConditionType {
	counted := []clusterv1beta1.ConditionType{infrav1.InstanceReadyCondition, infrav1.SecurityGroupsReadyCondition}
	if a.source.ControlPlane {
		counted = append(counted, infrav1.ELBAttachedCondition)
	}
	return counted
}

func (a *attempt) waitForCluster() {
	a.verdict = report.NotReady
	conditions.MarkFalse(a.machine, infrav1.InstanceReadyCondition, infrav1.WaitingForClusterInfrastructureReason, clusterv1beta1.ConditionSeverityInfo, "")
	failure, owner := a.infra.Failure, a.infra.Object
	a.object.Find(clusterFails, report.Finding{
		Field: a.path(""), Fix: failure.Fix, Condition: string(infrav1.InstanceReadyCondition),
		Message: fmt.Sprintf("%s: %s does not come up (%s, %s): %s",
			infrav1.WaitingForClusterInfrastructureReason, owner, owner.SourceOf(failure.Field), failure.Field, failure.Message),
	})
}

func (a *attempt) prepare() {
	owner := &clusterv1.Machine{
		ObjectMeta: metav1.ObjectMeta{Namespace: a.machine.Namespace, Name: a.source.Name},
		Spec:       clusterv1.MachineSpec{ClusterName: a.source.ClusterName, Version: a.source.Version, FailureDomain: a.source.FailureDomain},
	}
	if a.isClone() {
		owner.Name = a.machine.Name
	}
	if a.source.ControlPlane {
		owner.Labels = map[string]string{capi.ControlPlaneLabel: ""}
	}
	a.scope = &scope.MachineScope{Logger: cluster.Silent(), Cluster: a.infra.Owner, Machine: owner, InfraCluster: a.infra.Scope, AWSMachine: a.machine}
	a.audit = rights.NewAudit(a.infra.Site.Controller)
	a.service = ec2service.NewService(a.infra.Scope).WithInstanceTypeArchitectureCache(nil)
	a.service.EC2Client, a.service.SSMClient = a.ec2, launchSSM{ec2: a.ec2}
}

func (a *attempt) launch(ctx context.Context) {
	a.prepare()
	instance, err := a.findInstance()
	if awsapi.IsUnknown(err) {
		return
	} else if err != nil {
		a.verdict = report.NotReady
		conditions.MarkUnknown(a.machine, infrav1.InstanceReadyCondition, infrav1.InstanceNotFoundReason, "%s", err.Error())
		a.findInstanceDown("providerID %s names no instance of this account and region: %v", a.scope.GetProviderID(), err)
		return
	}
	if a.instance = instance; instance == nil {
		if instance, err = a.createInstance(ctx); err != nil {
			a.stop(ctx, err)
			return
		}
	}
	a.takeState(instance)
	if a.scope.InstanceIsOperational() {
		a.attachGroups(instance)
		if a.instance == nil || a.asked {
			a.checkJoining(instance)
		}
	}
	if doubt := a.infra.LaunchDoubt; doubt.Why != "" && a.instance == nil && a.verdict == report.Ready && !a.isPooled() {
		a.verdict = report.Unknown
		a.object.AddUnchecked(doubt)
	}
}

func (a *attempt) createInstance(ctx context.Context) (*infrav1.Instance, error) {
	a.checkNewInstance()
	if ignition := a.spec.Ignition; ignition != nil && ignition.StorageType == infrav1.IgnitionStorageTypeOptionClusterObjectStore && a.infra.Scope.Bucket() == nil {
		return nil, errors.New("failed to resolve userdata: Ignition's storageType ClusterObjectStore needs an AWSCluster with an s3Bucket")
	}
	if a.spec.DynamicHostAllocation != nil { // upstream allocates through a client that cannot be replaced
		a.object.Unchecked("the dedicated host", "dynamicHostAllocation is not simulated, so the request lacks the host's id")
		a.spec.DynamicHostAllocation = nil
	}
	if a.spec.ElasticIPPool != nil {
		a.object.Unchecked("the machine's elasticIpPool", "an account file holds no address pools")
	}
	a.object.AddUnchecked(joining.Limits...)
	a.object.CannotCheck("a machine's bootstrap data", "it is assumed to arrive, and is left out of the request")
	defer a.reportDenials()
	if err := a.authorizeUserData(); err != nil {
		return nil, fmt.Errorf("failed to resolve userdata: %w", err)
	}
	instance, err := a.service.CreateInstance(ctx, a.scope, nil, "")
	if err != nil {
		return nil, fmt.Errorf("failed to create AWSMachine instance: %w", err)
	}
	return instance, nil
}

// stop ends an attempt that launched nothing.
func (a *attempt) stop(ctx context.Context, err error) {
	if a.verdict = report.Unknown; awsapi.IsUnknown(a.ec2.unlessPartial(err)) {
		return
	}
	message := a.ec2.withoutPointers(err.Error())
	a.verdict = report.NotReady
	conditions.MarkFalse(a.machine, infrav1.InstanceReadyCondition, infrav1.InstanceProvisionFailedReason, clusterv1beta1.ConditionSeverityError, "%s", message)
	if a.ec2.request == nil && len(a.audit.Denials()) == 0 { // a refusal has narrower findings
		a.explain(message + a.ec2.deprecatedMatch(ctx))
	}
}
