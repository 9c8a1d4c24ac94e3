package release

// line is a minor version whose source was compared with the linked one.
type line struct {
	Line
	newestPatch                         int
	hashVersion                         string
	lowestKubernetes, highestKubernetes int
}

// lines are in order. 1.1 to 1.5 and 1.7 were not compared.
var lines = []line{
	{Line{1, 0}, 8, "v3", 25, 31},
	{Line{1, 6}, 2, "v4", 26, 33},
	{Line{1, 8}, 2, "v4", 26, 34},
	{Line{1, 9}, 4, "v4", 26, 35},
	{Line{1, 10}, 2, "v4", 26, 35},
	{Line{1, 11}, 0, "v4", 26, 35},
	{Line{1, 12}, 0, "v5", 26, 35},
	{Line{1, 13}, 1, "v5", 26, 36},
	{Line{1, 14}, 4, "v5", 26, 36},
	{Line{1, 15}, 3, "v6", 26, 37},
}

// Trait is something that the controller does in some releases only.
type Trait struct {
	// since is the first line of the table that has it.
	since Line
	// fromPatch gives, for lines that got it in a later patch, the first such one. With no since it is a fix
	// that went into those lines alone, and may have gone into any patch that the table lacks.
	fromPatch map[Line]int
}

func since(minor int) *Trait {
	return &Trait{since: Line{1, minor}}
}

// Selection.
var (
	// SkipsBlankTerms means that a term with no filter matches nothing, instead of everything.
	SkipsBlankTerms = &Trait{fromPatch: map[Line]int{{1, 9}: 4, {1, 14}: 4, {1, 15}: 3}}
	// ListsDeprecatedImages means that one is taken when nothing else matches. Before, only @latest found them.
	ListsDeprecatedImages = since(6)
	// AcceleratedImages means that an alias gives GPU and Neuron types the images that the linked release gives them.
	AcceleratedImages = since(6)
	// SelectsReservations means that the gate ReservedCapacity is on unless it is set.
	SelectsReservations = since(6)
	// PlacementGroups brings the condition PlacementGroupReady.
	PlacementGroups = since(11)
)

// Validation.
var (
	// Validates brings the condition ValidationSucceeded, with its dry runs.
	Validates = since(6)
	// ValidatesLaunchTemplate means that the dry runs have the real user data and an instance type of the pools.
	ValidatesLaunchTemplate = since(8)
	// NamesLargeUserData means the reason UserDataSizeLimitExceeded, instead of an error in the log.
	NamesLargeUserData = &Trait{since: Line{1, 15}, fromPatch: map[Line]int{{1, 14}: 1}}
	// NamesMissingProfile means the reason InstanceProfileNotFound, instead of a condition that stays Unknown.
	NamesMissingProfile = since(15)
	// OpenKubelet means that spec.kubelet takes any field, and that the controller validates it instead of the CRD.
	OpenKubelet = since(15)
	// ValidatesGPUSharing is for the annotation nvidia-consumable-capacity.
	ValidatesGPUSharing = since(15)
)

// Launches and drift.
var (
	// RandomProfileNames means that the profile for spec.role is not named by a hash of the region and the class's name.
	RandomProfileNames = since(8)
	// LargerBottlerocketRoot means a default of 6 GiB for /dev/xvda, instead of 4.
	LargerBottlerocketRoot = since(15)
	// ReservesMemoryByNode means that Bottlerocket's memory-manager-reserved-memory is passed on.
	ReservesMemoryByNode = since(15)
	// WritesInclusiveBounds means that a pool's Gt and Lt become Gte and Lte in its NodeClaims.
	WritesInclusiveBounds = since(9)
	// LabelsClass means that each NodeClaim requires the label karpenter.k8s.aws/ec2nodeclass.
	LabelsClass = since(6)
	// DriftsForMissingType brings the reason InstanceTypeNotFound.
	DriftsForMissingType = since(6)
)

// Scheduling and disruption.
var (
	// FitsTypesToClass means that a type which cannot run the class's family is not on offer.
	FitsTypesToClass = since(11)
	// HoldsPodsForAWhile means that do-not-disrupt on a pod may be a duration.
	HoldsPodsForAWhile = since(12)
	// CountsAllowedValues means that minValues counts only those values of a type that the requirement allows.
	CountsAllowedValues = &Trait{since: Line{1, 15}, fromPatch: map[Line]int{{1, 14}: 3}}
	// MayTerminateFirst brings the gate TerminateFirstDrift.
	MayTerminateFirst = since(15)
)
