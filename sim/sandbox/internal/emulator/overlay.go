package emulator

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/account"
)

// Overlay is the account as it was loaded. An emulator holds only some of its items, and gets their details wrong,
// so it is asked only what has changed since.
type Overlay struct {
	// Load is a random name for the last load, which the emulator holds too.
	Load string `json:"load"`
	// Documents are account files. The first has all but EKS's facts.
	Documents  []map[string]any `json:"documents"`
	CapturedAt time.Time        `json:"capturedAt,omitzero"`
	// IDs are the emulator's, by the user's.
	IDs map[string]string `json:"ids"`
	// Baselines are, by key and id, the items as the emulator showed them when they were loaded.
	// One that Documents lack is the emulator's own, such as a VPC's default group.
	Baselines map[string]map[string]map[string]any `json:"baselines"`
}

// Empty reports whether no account has been loaded.
func (o *Overlay) Empty() bool { return len(o.Documents) == 0 }

// UserIDs are the user's ids, by the emulator's.
func (o *Overlay) UserIDs() map[string]string {
	ids := make(map[string]string, len(o.IDs))
	for user, emulated := range o.IDs {
		ids[emulated] = user
	}
	return ids
}

// Check refuses an emulator that does not hold the last load. All that it lacks would pass for deleted.
func (o *Overlay) Check(listing Listing) error {
	switch load, found := listing.facts.Parameters.Get(loadedParameter); {
	case aws.ToString(load.Value) == underWay:
		return errors.New("the emulator is being loaded; if that was interrupted, run sandbox load again")
	case o.Empty() || found && aws.ToString(load.Value) == o.Load:
		return nil
	case found:
		return errors.New("the emulator holds another load than this sandbox's last; run sandbox load again")
	default:
		return errors.New("the emulator has lost what was loaded, as it does when it restarts; run sandbox load again")
	}
}

// View returns the account as it now is: what was loaded, with what has changed in the emulator. origin names it in messages.
func (o *Overlay) View(ctx context.Context, origin string, listing Listing) (*account.Account, error) {
	if err := o.Check(listing); err != nil {
		return nil, err
	} else if o.Empty() {
		return parse(ctx, origin, listing.documents)
	}
	main, current := maps.Clone(o.Documents[0]), o.translated(listing)
	inUse := o.stockVPCsInUse(current)
	for _, each := range held {
		items := o.viewOf(each, current[each.key], inUse)
		if main[each.key] != nil {
			main[each.key] = items
		} else if len(items) > 0 { // the files did not capture the list, so the account may have more than was made here
			main[each.key], main["Partial"] = items, append(slices.Clip(partial(main)), each.key)
		}
	}
	return parse(ctx, origin, append([]item{main}, o.Documents[1:]...))
}

func partial(document item) []any {
	keys, _ := document["Partial"].([]any)
	return keys
}

func (o *Overlay) viewOf(each list, current map[string]item, inUse map[string]bool) []item {
	items, baselines := []item{}, o.Baselines[each.key]
	loaded := map[string]bool{}
	for _, original := range each.items(o.Documents[0]) {
		id := each.id(original)
		switch now, baseline := current[id], baselines[id]; {
		case baseline == nil && now == nil:
			items = append(items, original)
		case baseline != nil && now != nil:
			items, loaded[id] = append(items, mergeFields(original, baseline, now)), true
		}
	}
	for _, id := range slices.Sorted(maps.Keys(current)) {
		if now := current[id]; !loaded[id] && (!reflect.DeepEqual(now, baselines[id]) || inUse[text(now, "VpcId")]) {
			items = append(items, now)
		}
	}
	return items
}

// stockVPCsInUse finds the emulator's default VPC, if something in it has been made or changed. All of it then counts.
func (o *Overlay) stockVPCsInUse(current map[string]map[string]item) map[string]bool {
	inUse := map[string]bool{}
	for key, items := range current {
		for id, now := range items {
			if vpc := text(now, "VpcId"); current["Vpcs"][vpc]["IsDefault"] == true && !reflect.DeepEqual(now, o.Baselines[key][id]) {
				inUse[vpc] = true
			}
		}
	}
	return inUse
}

// translated returns the emulator's items by key and id, as the user's account would spell them.
func (o *Overlay) translated(listing Listing) map[string]map[string]item {
	t := newTranslator(o, listing.facts.ID())
	lists, current := listing.Held(), map[string]map[string]item{}
	for _, each := range held {
		current[each.key] = map[string]item{}
		for _, resource := range lists[each.key] {
			resource = t.fields(resource)
			current[each.key][each.id(resource)] = resource
		}
	}
	return current
}

// add lays an account over what was loaded before, as a later file would.
func (o *Overlay) add(ctx context.Context, added []item, capturedAt time.Time) (*account.Account, error) {
	merged, err := parse(ctx, "the loaded account", slices.Concat(o.Documents, added))
	if err != nil {
		return nil, err
	}
	if !capturedAt.IsZero() {
		o.CapturedAt = capturedAt
	}
	o.Documents, err = merged.Documents()
	return merged, err
}

func parse(ctx context.Context, origin string, documents []item) (*account.Account, error) {
	facts := account.New()
	for _, document := range documents {
		text, err := json.Marshal(document)
		if err != nil {
			return nil, fmt.Errorf("encoding %s: %w", origin, err)
		}
		if err := facts.Parse(ctx, origin, text); err != nil {
			return nil, err
		}
	}
	return facts, nil
}
