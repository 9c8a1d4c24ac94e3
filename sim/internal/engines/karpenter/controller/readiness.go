package controller

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	v1 "github.com/aws/karpenter-provider-aws/pkg/apis/v1"
	awsprovider "github.com/aws/karpenter-provider-aws/pkg/cloudprovider"
	"github.com/awslabs/operatorpkg/status"
	"go.uber.org/multierr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"
	"sigs.k8s.io/karpenter/pkg/controllers/nodepool/readiness"
	poolvalidation "sigs.k8s.io/karpenter/pkg/controllers/nodepool/validation"

	"github.com/samber/lo"

	"regexp"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// Settle returns a class of the run after its reconcile, which it runs if that has not happened. It gives the object
// a verdict and a status, but no findings. It is nil if the controller cannot read the class.
func (c *Cluster) Settle(ctx context.Context, object *engine.Object, pools []*Pool) *Class {
	if object.Result.Verdict != "" {
		return Simulated.Of(object)
	}
	object.Result.Verdict = report.NotReady
	class, err := c.ReconcileObject(ctx, object, pools)
	if err != nil {
		return nil
	}
	class.Release()
	Simulated.Put(object, class)
	if class.Crash != nil || object.Rejected() || object.SetStatus(&class.Status) == nil {
		object.Result.Verdict = class.Verdict()
	}
	return class
}

// Readiness is what Karpenter's validation and readiness controllers make of a pool.
type Readiness struct {
	Verdict    report.Verdict
	Conditions []status.Condition
	// Invalid are the complaints of the validation, sorted.
	Invalid []string
	// ClassFault says what is wrong with the pool's class, or is "".
	ClassFault string
	// Lack has a reason if it is not known whether the class is ready. Its stored word may stand in.
	Lack report.Unchecked
}

// Readiness runs the controllers on a pool. class is its settled EC2NodeClass, or nil if that is not at hand.
func (c *Cluster) Readiness(ctx context.Context, pool *Pool, class *engine.Object) (Readiness, error) {
	ctx = c.context(ctx)
	judged := pool.DeepCopy()
	judged.Spec.Template.Spec.NodeClassRef = asOwnClass(judged.Spec.Template.Spec.NodeClassRef)
	judged.CreationTimestamp = metav1.NewTime(c.Clock.Now()) // a condition that is set for the first time takes this
	kube := &kubeClient{class: savedClass(class)}
	provider := &awsprovider.CloudProvider{} // asked only which classes it supports
	if _, err := poolvalidation.NewController(c.Clock, kube, provider).Reconcile(ctx, judged); err != nil {
		return Readiness{}, fmt.Errorf("validating NodePool %s: %w", pool.Name, err)
	}
	conditions := judged.StatusConditions(status.WithClock(c.Clock))
	result := Readiness{Invalid: Complaints(judged.RuntimeValidate(ctx)), Lack: c.classLack(pool, class)}
	if len(result.Invalid) > 0 {
		invalid := *conditions.Get(karpv1.ConditionTypeValidationSucceeded)
		conditions.SetFalse(invalid.Type, invalid.Reason, stableMessage(pool, result.Invalid))
	}
	switch {
	case result.Lack.Why == "":
		if _, err := readiness.NewController(c.Clock, kube, provider).Reconcile(ctx, judged); err != nil {
			return Readiness{}, fmt.Errorf("judging the class of NodePool %s: %w", pool.Name, err)
		}
	case class == nil && c.storedWordStands(pool):
		result.Lack = result.Lack.After("it is taken to be as before, since no edit bears on it")
		conditions.SetTrue(karpv1.ConditionTypeNodeClassReady)
	default:
		conditions.SetUnknown(karpv1.ConditionTypeNodeClassReady)
	}
	if conditions.Get(karpv1.ConditionTypeNodeClassReady).IsFalse() {
		result.ClassFault = classFault(pool, class)
	}
	result.Conditions = judged.Status.Conditions
	result.Verdict = verdictOf(conditions.Root())
	return result, nil
}

func verdictOf(ready *status.Condition) report.Verdict {
	switch {
	case ready.IsTrue():
		return report.Ready
	case ready.IsFalse():
		return report.NotReady
	default:
		return report.Unknown
	}
}

// savedClass is as much of a class as the readiness controller reads. Its Ready agrees with the verdict, which may know more.
func savedClass(object *engine.Object) *v1.EC2NodeClass {
	if object == nil {
		return nil
	}
	class := &v1.EC2NodeClass{ObjectMeta: metav1.ObjectMeta{Name: object.Name, DeletionTimestamp: object.Current.GetDeletionTimestamp()}}
	if object.Result.Verdict == report.Ready {
		class.Status.Conditions = slices.Clone(readyConditions())
		return class
	}
	saved := &unstructured.Unstructured{Object: engine.Pick(fieldpath.Get(object.Current.Object, "status"), "conditions")}
	if engine.Decode(saved, &class.Status) != nil || class.StatusConditions(status.WithObservedOnly()).IsTrue(status.ConditionReady) {
		class.Status.Conditions = nil
	}
	return class
}

// readyConditions are those of a ready class. Setting them is slow, and every pool asks.
var readyConditions = sync.OnceValue(func() []status.Condition {
	class := &v1.EC2NodeClass{}
	for _, condition := range Conditions {
		class.StatusConditions().SetTrue(condition)
	}
	return class.Status.Conditions
})

// unsortedList is how upstream prints a set in a complaint.
var unsortedList = regexp.MustCompile(`(?:not in|values from:) \[[^\]]*`)

// Complaints splits the error of one of upstream's validations, and sorts what it leaves in the order of a map.
func Complaints(err error) []string {
	var all []string
	for _, one := range multierr.Errors(err) {
		all = append(all, unsortedList.ReplaceAllStringFunc(one.Error(), func(list string) string {
			words, values, _ := strings.Cut(list, "[")
			return words + "[" + strings.Join(slices.Sorted(strings.FieldsSeq(values)), " ")
		}))
	}
	slices.Sort(all)
	return all
}

// stableMessage joins complaints that upstream lists in the order of a map. The stored order is kept.
func stableMessage(pool *Pool, complaints []string) string {
	const separator = "; "
	message := strings.Join(complaints, separator)
	stored := pool.Object.StoredCondition(karpv1.ConditionTypeValidationSucceeded).Message
	parts := func(text string) []string { return slices.Sorted(strings.SplitSeq(text, separator)) }
	if slices.Equal(parts(stored), parts(message)) {
		return stored
	}
	return message
}

func (c *Cluster) classLack(pool *Pool, class *engine.Object) report.Unchecked {
	lack := report.Unchecked{What: "whether its class is ready"}
	name := pool.ClassName()
	switch {
	case name == "":
		lack.Why = fmt.Sprintf("the controller of %s is not Karpenter's AWS provider, so it is not simulated", pool.ClassWords())
	case class == nil && !c.Run.Covered[ClassKind.GroupKind] && c.Run.Lookup(ClassKind, "", name) == nil:
		lack.Why = fmt.Sprintf("EC2NodeClass %s is not at hand: add it with -f or --state", name)
	case class != nil && class.Result.Verdict == report.Unknown && class.Current.GetDeletionTimestamp() == nil:
		lack.Why = "that is not known of EC2NodeClass " + name
	}
	return lack
}

// storedWordStands reports whether a stored pool is taken to have a class that is ready, since nothing has touched that class.
// It takes the cluster's word. No input could settle it for another provider's class, so there it is enough that nothing speaks against it.
func (c *Cluster) storedWordStands(pool *Pool) bool {
	object, ref := pool.Object, pool.Spec.Template.Spec.NodeClassRef
	if c.Run.Verifying || object.Stored == nil || fieldpath.Text(object.Stored.Object, "spec.template.spec.nodeClassRef.name") != ref.Name {
		return false
	}
	if class := c.Run.Lookup(&engine.Kind{GroupKind: ref.GroupKind()}, "", ref.Name); class != nil && class.Changes() {
		return false
	}
	stored := object.StoredCondition(karpv1.ConditionTypeNodeClassReady).Status
	return stored == string(metav1.ConditionTrue) || stored == "" && pool.ClassName() == ""
}

func classFault(pool *Pool, class *engine.Object) string {
	switch {
	case class == nil:
		return fmt.Sprintf("its %s does not exist", pool.ClassWords())
	case class.Current.GetDeletionTimestamp() != nil:
		return fmt.Sprintf("its %s is being deleted", pool.ClassWords())
	default:
		return fmt.Sprintf("its %s is not ready", pool.ClassWords())
	}
}

// poolConditions are those that Readiness predicts, in the order in which they are shown.
var poolConditions = []string{karpv1.ConditionTypeValidationSucceeded, karpv1.ConditionTypeNodeClassReady, status.ConditionReady}

// Record gives a pool's object the verdict and the predicted conditions. The rest of its status stays as it is stored.
func (r Readiness) Record(object *engine.Object) error {
	conditions := slices.Clone(r.Conditions)
	slices.SortStableFunc(conditions, func(a, b status.Condition) int {
		return cmp.Compare(slices.Index(poolConditions, a.Type), slices.Index(poolConditions, b.Type))
	})
	stored := fieldpath.Fields(object.Current.Object, "status")
	if err := object.SetStatus(&struct {
		Conditions []status.Condition `json:"conditions"`
	}{conditions}); err != nil {
		return err
	}
	object.Current.Object["status"] = lo.Assign(stored, fieldpath.Fields(object.Current.Object, "status"))
	object.Result.Verdict = r.Verdict
	return nil
}
