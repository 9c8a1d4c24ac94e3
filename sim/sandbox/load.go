package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/account"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/inventory"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/sandbox/internal/kube"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/sandbox/internal/store"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/source/lookup"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/source/redact"
)

// Loaded says where Load put each thing.
type Loaded struct {
	// Region is the emulator's, and RegionChanged says that the account moved it there.
	Region        string `json:"region"`
	RegionChanged bool   `json:"regionChanged"`
	// Emulator counts by key of an account file, and Cluster by kind.
	Emulator map[string]int `json:"emulator"`
	Cluster  map[string]int `json:"cluster"`
	// Overlay is what previews see, but neither server holds.
	Overlay []OverlayGroup `json:"overlay"`
	// Ignored counts, by kind, the objects that nothing reads.
	Ignored map[string]int `json:"ignored"`
}

// OverlayGroup is some things of one type that stay in the overlay for one reason.
type OverlayGroup struct {
	// What is a key of an account file, a kind, or a part such as "a route".
	What  string `json:"what"`
	Count int    `json:"count"`
	// Names is empty where the reason holds for the whole type.
	Names []string `json:"names"`
	Why   string   `json:"why"`
}

// Load seeds the emulator from the input's account, and the cluster from its state. It adds to earlier loads,
// and sets what is there already back to the input's word.
func (s *Sandbox) Load(ctx context.Context, input sim.Input) (Loaded, error) {
	loaded := Loaded{Emulator: map[string]int{}, Cluster: map[string]int{}, Ignored: map[string]int{}}
	unlock, err := store.Lock(s.name)
	if err != nil {
		return loaded, err
	}
	defer unlock()
	cluster, err := s.cluster(ctx)
	if err != nil {
		return loaded, err
	}
	kept := groups{}
	if input.Account != nil && len(input.Account.Counts()) > 0 {
		if err := s.loadAccount(ctx, input.Account, &loaded, kept); err != nil {
			return loaded, err
		}
	}
	if len(input.State) > 0 || len(input.Listed) > 0 {
		err = s.loadState(ctx, cluster, input, &loaded, kept)
	}
	loaded.Region, loaded.Overlay = s.record.Region, kept.sorted()
	return loaded, err
}

// whyNotEmulated is for the lists of which no item goes to the emulator.
var whyNotEmulated = map[string]string{
	"AvailabilityZones": "an emulator has its own zone ids", "InstanceTypes": "an emulator has its own", "InstanceTypeOfferings": "an emulator has its own",
	"Images": "an emulator loses their architecture and disks", "Snapshots": "they belong to images", "Reservations": "instances need their images",
	"CapacityReservations": "not emulated", "PlacementGroups": "not emulated", "cluster": "the free LocalStack has no EKS", "clusters": "the free LocalStack has no EKS",

	"NetworkAcls": onlyRead, "Addresses": onlyRead, "RoleDetailList": onlyRead, "Policies": onlyRead, "Quotas": onlyRead,
	"KeyMetadata": onlyRead, "Policy": onlyRead, "Grants": onlyRead, "Aliases": onlyRead, "KmsKeyId": onlyRead, "EbsEncryptionByDefault": onlyRead,
}

const onlyRead = "an emulator does not enforce them"

func (s *Sandbox) loadAccount(ctx context.Context, facts *account.Account, loaded *Loaded, kept groups) error {
	overlay, err := s.readAccountOverlay()
	if err != nil {
		return err
	}
	if region := facts.Region(); region != "" && region != s.record.Region {
		if !overlay.Empty() {
			return fmt.Errorf("the sandbox holds an account in %s, and this one is in %s; a sandbox has one region, so make another with --name", s.record.Region, region)
		}
		s.record.Region, loaded.RegionChanged = region, true
		if err := s.save(); err != nil {
			return err
		}
	}
	facts.AssumeRegion(s.record.Region)
	seeded, err := s.emulator().Seed(ctx, overlay, facts)
	if err != nil {
		return err
	}
	loaded.Emulator = seeded.Held
	for key, count := range facts.Counts() {
		if why := whyNotEmulated[key]; why != "" && count > 0 {
			kept[groupKey{key, why}] = &OverlayGroup{What: key, Count: count, Names: []string{}, Why: why}
		}
	}
	for _, item := range slices.Concat(seeded.Kept, seeded.Parts) {
		kept.add(item.Key, item.Name, item.Why)
	}
	return s.folder.Write(store.AccountFile, overlay)
}

func (s *Sandbox) loadState(ctx context.Context, cluster *kube.Cluster, input sim.Input, loaded *Loaded, kept groups) error {
	var needed []*manifest.Object
	for _, object := range input.State {
		kind, known := inventory.KindOf(object.GroupVersionKind().GroupKind())
		if known && (lookup.Query{Kind: kind}).Keeps(&object.Unstructured) || object.GetKind() == "CustomResourceDefinition" {
			needed = append(needed, object)
		} else {
			loaded.Ignored[object.GetKind()]++
		}
	}
	placements, err := cluster.Load(ctx, needed, input.Namespace)
	if err != nil {
		return err
	}
	for _, placement := range placements {
		switch key := placement.Key; {
		case placement.Refused:
			kept.add(key.Kind, key.Name, "the API server refuses it: "+placement.Aside)
		case placement.Aside != "":
			kept.add(key.Kind, key.Name, placement.Aside)
		default:
			loaded.Cluster[key.Kind]++
		}
	}
	return s.keepAside(placements, input)
}

// keepAside puts in the overlay what the API server did not take, and takes out what it did.
func (s *Sandbox) keepAside(placements []kube.Placement, from sim.Input) error {
	overlay, err := s.readObjectOverlay()
	if err != nil {
		return err
	}
	objects := kube.Index(overlay.objects())
	for _, placement := range placements {
		if delete(objects, placement.Key); placement.Aside != "" {
			objects[placement.Key] = &manifest.Object{Unstructured: *placement.Object.DeepCopy()}
			objects[placement.Key].SetNamespace(placement.Key.Namespace)
		}
	}
	redacted, err := redact.ForSnapshot(slices.Collect(maps.Values(objects)))
	if err != nil {
		return err
	}
	overlay.Objects, overlay.CapturedAt = nil, cmp.Or(from.CapturedAt, overlay.CapturedAt)
	for _, object := range redacted {
		overlay.Objects = append(overlay.Objects, object.Object)
	}
	for kind, listed := range from.Listed {
		overlay.Listed[kind.String()] = listed
	}
	return s.folder.Write(store.ObjectsFile, overlay)
}

type groupKey struct{ what, why string }

type groups map[groupKey]*OverlayGroup

func (g groups) add(what, name, why string) {
	key := groupKey{what, why}
	if g[key] == nil {
		g[key] = &OverlayGroup{What: what, Why: why}
	}
	g[key].Count++
	g[key].Names = append(g[key].Names, name)
}

func (g groups) sorted() []OverlayGroup {
	sorted := []OverlayGroup{}
	for _, group := range g {
		group.Names = slices.Compact(group.Names)
		sorted = append(sorted, *group)
	}
	slices.SortFunc(sorted, func(a, b OverlayGroup) int { return cmp.Or(cmp.Compare(a.What, b.What), cmp.Compare(a.Why, b.Why)) })
	return sorted
}
