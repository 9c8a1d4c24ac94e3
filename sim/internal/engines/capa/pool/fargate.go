package pool

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	eksv1 "sigs.k8s.io/cluster-api-provider-aws/v2/controlplane/eks/api/v1beta2"
	expv1 "sigs.k8s.io/cluster-api-provider-aws/v2/exp/api/v1beta2"
	"sigs.k8s.io/cluster-api-provider-aws/v2/feature"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/capi"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines/capa/kinds"
)

// Fargate fills in the result of an AWSFargateProfile.
func (s *Simulator) Fargate(ctx context.Context, object *engine.Object) error {
	profile, err := kinds.FargateProfile.Of(object)
	if err != nil {
		return err
	}
	r, err := s.begin(object, capi.MachineSource{Object: object, ClusterName: profile.Spec.ClusterName})
	if err != nil {
		return err
	}
	r.fargateProfile(ctx, &profile.Spec)
	return r.finish(true)
}

func (r *reconcile) fargateProfile(ctx context.Context, spec *expv1.FargateProfileSpec) {
	const condition, reason = expv1.EKSFargateProfileReadyCondition, expv1.EKSFargateReconciliationFailedReason
	if r.gates.Off(feature.EKSFargate) {
		r.settle(condition, reason, &stepError{errors.New("no controller takes it up, since the feature gate EKSFargate is off"), poolFails, "spec", "Enable EKSFargate."})
		return
	}
	if !r.gates.Set[string(feature.EKSFargate)] && !r.object.StoredAsReady() {
		r.object.Unchecked("the feature gate EKSFargate", "it is off by default, and was assumed to be on; pass --feature-gates EKSFargate=true to say so")
	}
	plane := r.awaitEKS(condition)
	if plane == nil {
		return
	}
	wanted := &role{
		name: spec.RoleName, usual: expv1.DefaultEKSFargateRole, noun: "fargate", service: "eks-fargate-pods.amazonaws.com",
		generated: [2]string{"fargate", r.owner.ClusterName + "-" + spec.ProfileName},
	}
	existing, err := r.reconcileRole(ctx, wanted)
	if !r.settle(expv1.IAMFargateRolesReadyCondition, expv1.IAMFargateRolesReconciliationFailedReason, err) {
		return
	}
	if r.object.StoredAsReady() { // the controller finds the profile, and sends no request
		r.settle(condition, reason, nil)
		return
	}
	if r.settle(condition, reason, cmp.Or(r.checkTrust(wanted, existing), r.checkFargateSubnets(spec, plane), r.authorizeProfile())) {
		r.create("fargate-profile", spec.ProfileName, "with the role "+wanted.name)
	}
}

func (r *reconcile) checkFargateSubnets(spec *expv1.FargateProfileSpec, plane *eksv1.AWSManagedControlPlane) error {
	const field = "spec.subnetIDs"
	listed := plane.Spec.NetworkSpec.Subnets
	ids := spec.SubnetIDs
	if len(ids) == 0 {
		for _, subnet := range listed.FilterPrivate() {
			if subnet.ID != subnet.GetResourceID() {
				return &stepError{
					fmt.Errorf("the controller sends EKS the name %s in place of that subnet's id", subnet.ID),
					poolFails, field, "Set subnetIDs once the VPC is there. CAPA's default works only in a VPC that it has adopted.",
				}
			}
			ids = append(ids, subnet.ID)
		}
	}
	for _, id := range ids {
		if subnet := listed.FindByID(id); subnet != nil && subnet.IsPublic {
			return &stepError{fmt.Errorf("the subnet %s is public, and Fargate takes only private ones", id), poolFails, field, "Name private subnets."}
		}
	}
	return r.checkSubnets(ids, field)
}
