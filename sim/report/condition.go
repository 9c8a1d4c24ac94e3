package report

// Condition is an entry of a status.
type Condition struct {
	Type, Status, Reason, Message string
	// Age is the time since the last transition, as kubectl spells it, or "".
	Age string
	// Good means that Status is the GoodStatus of Type.
	Good bool
	// Stale is the generation that the condition was written for, if the spec has changed since. Otherwise it is 0.
	Stale int64
}

// GoodStatus returns what a type of condition says when nothing is wrong: "False" for one such as Paused, and otherwise "True".
func GoodStatus(conditionType string) string {
	switch conditionType {
	case "Paused", "Deleting", "Drifted", "DisruptionReason", "InstanceTerminating", "RollingOut", "ScalingUp", "ScalingDown",
		"Remediating", "Updating", "EKSControlPlaneCreating", "EKSControlPlaneUpdating",
		"MemoryPressure", "DiskPressure", "PIDPressure", "NetworkUnavailable":
		return "False"
	default:
		return "True"
	}
}
