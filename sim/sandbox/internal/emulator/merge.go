package emulator

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
)

// identities are the fields that tell the members of an inner list apart. Other lists change as a whole.
var identities = map[string][]string{
	"Tags":                    {"Key"},
	"Routes":                  {"DestinationCidrBlock", "DestinationIpv6CidrBlock", "DestinationPrefixListId"},
	"Associations":            {"SubnetId", "GatewayId"},
	"Attachments":             {"VpcId"},
	"CidrBlockAssociationSet": {"CidrBlock"},
	"IpPermissions":           {"IpProtocol", "FromPort", "ToPort"},
	"IpPermissionsEgress":     {"IpProtocol", "FromPort", "ToPort"},
	"IpRanges":                {"CidrIp"},
	"Ipv6Ranges":              {"CidrIpv6"},
	"PrefixListIds":           {"PrefixListId"},
	"UserIdGroupPairs":        {"GroupId"},
	"Roles":                   {"RoleName"},
}

// mergeFields does to original what happened between baseline and now.
func mergeFields(original, baseline, now item) item {
	merged := maps.Clone(original)
	for _, field := range slices.Concat(slices.Collect(maps.Keys(baseline)), slices.Collect(maps.Keys(now))) {
		if merged[field] = mergeField(field, original[field], baseline[field], now[field]); merged[field] == nil {
			delete(merged, field)
		}
	}
	return merged
}

func mergeField(field string, original, baseline, now any) any {
	switch {
	case reflect.DeepEqual(baseline, now):
		return original
	case identities[field] != nil:
		return mergeMembers(identities[field], members(original), members(baseline), members(now))
	case field == "AvailableIpAddressCount": // the emulator knows nothing of the addresses that were in use
		loaded, _ := original.(int64)
		before, _ := baseline.(int64)
		after, _ := now.(int64)
		return max(0, loaded+after-before)
	default:
		return now
	}
}

func mergeMembers(identity []string, original, baseline, now []item) []any {
	idOf := func(member item) (id string) {
		for _, field := range identity {
			id += fmt.Sprintf("%v\x00", member[field])
		}
		return id
	}
	index := func(all []item) map[string][]item {
		byID := map[string][]item{}
		for _, member := range all {
			byID[idOf(member)] = append(byID[idOf(member)], member)
		}
		return byID
	}
	loaded, before, after := index(original), index(baseline), index(now)
	merged, done := []any{}, map[string]bool{}
	for _, member := range slices.Concat(original, now) {
		id := idOf(member)
		kept := after[id]
		switch {
		case done[id]:
			continue
		case reflect.DeepEqual(before[id], after[id]):
			kept = loaded[id]
		case len(loaded[id]) == 1 && len(before[id]) == 1 && len(after[id]) == 1:
			kept = []item{mergeFields(loaded[id][0], before[id][0], after[id][0])}
		}
		done[id] = true
		for _, each := range kept {
			merged = append(merged, each)
		}
	}
	return merged
}
