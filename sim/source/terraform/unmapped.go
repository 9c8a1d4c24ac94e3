package terraform

import (
	"regexp"
	"slices"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// A kind of the services that nodes depend on counts as bearing on them unless it is listed here as harmless.
// So a kind that a newer provider adds leaves nodes undecided.
var (
	ofNodeServices = regexp.MustCompile(`^aws_(vpc|subnet|route($|_)|main_route|default_(vpc|subnet|route|network|security)|network_acl|networkfirewall|` +
		`security_group|nat_|internet_gateway|egress_only|vpn_|dx_gateway|ec2_|ami($|_)|placement_group|key_pair|ebs_(default|encryption)|` +
		`eks_|iam_|kms_|ssm_parameter|ram_|route53_resolver|organizations_policy|servicequotas_service_quota|cloudformation_stack|cloudcontrolapi_)` +
		`|^awscc_(ec2|eks|iam|kms|ssm)_`)
	harmless = regexp.MustCompile(`^aws_(iam_(user|group|access_key|account_|saml_|server_cert|signing_cert|virtual_mfa|service_specific)|` +
		`ec2_(client_vpn|traffic_mirror|instance_state|instance_connect|network_insights|serial_console)|vpc_ipam|vpclattice_|` +
		`eks_(access_policy_association|identity_provider_config|fargate_profile))`)
	// harmlessWhenNew kinds do nothing until something else refers to them, or only allow more.
	harmlessWhenNew = regexp.MustCompile(`^aws_(key_pair|egress_only_internet_gateway|vpn_gateway|ec2_transit_gateway(_vpc_attachment|_route_table)?|` +
		`ec2_managed_prefix_list|vpc_(peering_connection.*|dhcp_options|endpoint_service.*|ipv[46]_cidr_block_association)|` +
		`iam_(openid_connect_provider|service_linked_role))$`)
	selectedByTags = regexp.MustCompile(`^aws_(ami($|_copy|_from)|ec2_capacity_|default_subnet)`)

	nodeAddons = []string{"vpc-cni", "kube-proxy", "eks-pod-identity-agent"}
)

// whyNotSimulated is "" for a change that is simulated, or that cannot bear on nodes.
func (r *resource) whyNotSimulated() string {
	isAddon := r.kind == "aws_eks_addon"
	switch {
	case r.beyond != "" && (ofNodeServices.MatchString(r.kind) || holdsManifests(r.kind)):
		return r.beyond
	case mappings[r.kind] != nil, !ofNodeServices.MatchString(r.kind), harmless.MatchString(r.kind):
		return ""
	case isAddon && !slices.Contains(nodeAddons, r.latest().text("addon_name")):
		return ""
	case r.action == report.Create && harmlessWhenNew.MatchString(r.kind):
		return ""
	case r.action == report.Update && r.changesOnlyLabels() && !selectedByTags.MatchString(r.kind):
		return ""
	default:
		return "it can bear on nodes, and " + r.kind + " is not simulated"
	}
}

func (r *resource) changesOnlyLabels() bool {
	return !slices.ContainsFunc(slices.Concat(r.before.keys(), r.after.keys()), func(key string) bool {
		return r.changed(key) && !slices.Contains([]string{"tags", "tags_all", "description", "timeouts"}, key)
	})
}

// leaveOpen also unsettles what selectors look at, where the resource is such a thing.
func (e *edit) leaveOpen(why string) {
	e.doubtNodes(why)
	changed := e.address + " changes them, and is not simulated"
	switch e.kind {
	case "aws_ami", "aws_ami_copy", "aws_ami_from_instance":
		e.Images.Unsettle(changed, e.before.text("id"))
	case "aws_ec2_capacity_reservation", "aws_ec2_capacity_block_reservation":
		e.CapacityReservations.Unsettle(changed, e.before.text("id"))
	case "aws_placement_group":
		e.PlacementGroups.Unsettle(changed, e.before.text("placement_group_id"))
	}
}
