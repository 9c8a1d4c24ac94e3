package emulator

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/ssm"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/account"
)

// Kept is an item, or a part of one, that stays in the overlay.
type Kept struct{ Key, Name, Why string }

// Seeded says what became of an account.
type Seeded struct {
	// Held counts, by key, the items that the emulator holds.
	Held map[string]int
	Kept []Kept
	// Parts are the routes, rules and the like that it lacks, of items that it holds.
	Parts []Kept
}

// itemRef names an item by the key of its list and its id.
type itemRef struct{ key, id string }

type seeder struct {
	Emulator
	Seeded
	ec2 *ec2.Client
	iam *iam.Client
	ssm *ssm.Client

	// facts are to be seeded, and all holds them over the earlier loads.
	facts, all *account.Account
	// present is what the emulator held when it was last listed.
	present *account.Account
	ids     map[string]string
	// seeded holds the items that the emulator took.
	seeded map[itemRef]bool
	// failure is the first error that was no refusal. It ends the seeding.
	failure error
}

// Seed makes the emulator hold what it can of an account, and adds all of it to the overlay.
// What is there already is set back to the account's word, and never made twice.
func (e Emulator) Seed(ctx context.Context, overlay *Overlay, facts *account.Account) (Seeded, error) {
	added, err := facts.Documents()
	if err != nil {
		return Seeded{}, err
	}
	settings, err := e.settings()
	if err != nil {
		return Seeded{}, err
	}
	listing, err := e.List(ctx, false)
	if err != nil {
		return Seeded{}, err
	}
	intact := overlay.Check(listing) == nil
	all, err := overlay.add(ctx, added, facts.CapturedAt())
	if err != nil {
		return Seeded{}, err
	}
	if !intact { // so earlier loads must be made again too
		overlay.Baselines, facts = nil, all
	}
	s := &seeder{
		Emulator: e, Seeded: Seeded{Held: map[string]int{}}, facts: facts, all: all, present: listing.facts, ids: findIDs(overlay, listing), seeded: map[itemRef]bool{},
		ec2: ec2.NewFromConfig(settings), iam: iam.NewFromConfig(settings), ssm: ssm.NewFromConfig(settings),
	}
	overlay.Load = rand.Text()
	if listing, err = s.run(ctx, overlay.Load); err != nil {
		return Seeded{}, err
	}
	overlay.IDs = s.ids
	s.takeBaselines(overlay, listing)
	return s.Seeded, nil
}

func (s *seeder) run(ctx context.Context, load string) (listing Listing, err error) {
	if err := s.putParameter(ctx, loadedParameter, underWay, "String"); err != nil {
		return listing, fmt.Errorf("marking the emulator as being loaded: %w", err)
	}
	s.seedVPCs(ctx)
	// A new VPC comes with a group and a route table, which the account's own must take over.
	if listing, err = s.List(ctx, false); cmp.Or(s.failure, err) != nil {
		return listing, cmp.Or(s.failure, err)
	}
	s.present = listing.facts
	for _, step := range []func(context.Context){
		s.seedSubnets, s.seedGateways, s.seedRouteTables, s.seedGroups, s.seedEndpoints, s.seedKeyPairs, s.seedRoles, s.seedProfiles, s.seedParameters,
	} {
		step(ctx)
	}
	if s.failure != nil {
		return listing, s.failure
	}
	if err := s.putParameter(ctx, loadedParameter, load, "String"); err != nil {
		return listing, fmt.Errorf("marking the emulator as loaded: %w", err)
	}
	return s.List(ctx, false)
}

// findIDs returns the emulator's ids of what still exists. Tags find what an interrupted load made.
func findIDs(overlay *Overlay, listing Listing) map[string]string {
	ids, known, lists := map[string]string{}, overlay.UserIDs(), listing.Held()
	for _, each := range held {
		for _, resource := range lists[each.key] {
			emulated := each.id(resource)
			user := known[emulated]
			for _, tag := range members(resource["Tags"]) {
				if tag["Key"] == idTag {
					user = cmp.Or(user, text(tag, "Value"))
				}
			}
			if user != "" {
				ids[user] = emulated
			}
		}
	}
	return ids
}

func (s *seeder) takeBaselines(overlay *Overlay, listing Listing) {
	current := overlay.translated(listing)
	if overlay.Baselines == nil {
		overlay.Baselines = map[string]map[string]item{}
	}
	for _, each := range held {
		baselines := overlay.Baselines[each.key]
		if baselines == nil {
			baselines = map[string]item{}
		}
		for id, now := range current[each.key] {
			vpc := text(now, "VpcId")
			comesWithVPC := isAutomatic(now) && (s.ids[vpc] != "" || current["Vpcs"][vpc]["IsDefault"] == true)
			if s.seeded[itemRef{each.key, id}] || comesWithVPC && baselines[id] == nil {
				baselines[id] = now
			}
		}
		overlay.Baselines[each.key] = baselines
	}
	for _, kept := range s.Kept {
		delete(overlay.Baselines[kept.Key], kept.Name)
	}
}

// isAutomatic reports whether EC2 made an item by itself, and nobody has tagged it.
func isAutomatic(resource item) bool {
	isMain := slices.ContainsFunc(members(resource["Associations"]), func(association item) bool { return association["Main"] == true })
	return len(members(resource["Tags"])) == 0 && (isMain || resource["IsDefault"] == true || resource["DefaultForAz"] == true || resource["GroupName"] == "default")
}
