package emulator

import (
	"cmp"
	"strings"
)

// translator respells the emulator's items as the user's account would.
type translator struct {
	ids map[string]string
	// zones are ids by name. Each account pairs the two in its own way.
	zones                        map[string]string
	emulatedAccount, userAccount string
}

func newTranslator(o *Overlay, emulatedAccount string) translator {
	main := o.Documents[0]
	t := translator{ids: o.UserIDs(), zones: map[string]string{}, emulatedAccount: emulatedAccount, userAccount: cmp.Or(text(main, "Account"), emulatedAccount)}
	t.ids[emulatedAccount] = t.userAccount
	for _, subnet := range members(main["Subnets"]) {
		t.zones[text(subnet, "AvailabilityZone")] = text(subnet, "AvailabilityZoneId")
	}
	for _, zone := range members(main["AvailabilityZones"]) {
		t.zones[text(zone, "ZoneName")] = text(zone, "ZoneId")
	}
	return t
}

func (t translator) fields(resource item) item {
	translated := make(item, len(resource))
	for field, value := range resource {
		translated[field] = t.value(value)
	}
	if id := t.zones[text(resource, "AvailabilityZone")]; id != "" {
		translated["AvailabilityZoneId"] = id
	}
	return translated
}

func (t translator) value(value any) any {
	switch value := value.(type) {
	case item:
		return t.fields(value)
	case []any:
		translated := []any{}
		for _, member := range value {
			if tag, _ := member.(item); tag["Key"] != idTag {
				translated = append(translated, t.value(member))
			}
		}
		return translated
	case string:
		if !strings.HasPrefix(value, "arn:") {
			return cmp.Or(t.ids[value], value)
		}
		last := strings.LastIndex(value, "/") + 1
		return strings.Replace(value[:last]+cmp.Or(t.ids[value[last:]], value[last:]), ":"+t.emulatedAccount+":", ":"+t.userAccount+":", 1)
	default:
		return value
	}
}

// Respell replaces, in place, each text that is one of the ids.
func Respell(value any, ids map[string]string) any {
	switch value := value.(type) {
	case item:
		for field, inner := range value {
			value[field] = Respell(inner, ids)
		}
	case []any:
		for i, member := range value {
			value[i] = Respell(member, ids)
		}
	case string:
		return cmp.Or(ids[value], value)
	}
	return value
}
