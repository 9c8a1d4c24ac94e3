package account

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	kmstypes "github.com/aws/aws-sdk-go-v2/service/kms/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/cliform"
)

// Documents returns the facts as the documents of an account file, in a stable order. Parse reads them back from YAML or JSON.
// The first has the lists; what AWS describes one at a time, such as an EKS cluster or a key, has one of its own. An account with no facts has none.
func (a *Account) Documents() ([]map[string]any, error) {
	w := &writer{recorded: a.Images.recorded}
	main := w.lists(a.slots(newExtras()))
	if region := a.Region(); region != "" {
		main["Region"] = region
	}
	if id := a.ID(); id != "" {
		main["Account"] = id
	}
	if key, known := a.DefaultDiskKey.Setting(); known {
		main[a.DefaultDiskKey.key] = key
	}
	if encrypts, known := a.EncryptsDisks.Setting(); known {
		main[a.EncryptsDisks.key] = encrypts
	}
	documents := []map[string]any{main}
	for _, cluster := range a.Clusters.items {
		extras := a.Extras(*cluster.Name)
		own := w.lists(extras.slots())
		cliform.LowerKeys(own[extras.PodIdentityNames.key])
		own["cluster"] = cliform.LowerKeys(w.object(cluster))
		documents = append(documents, own)
		for _, addon := range extras.Addons.items {
			addon.ClusterName = cluster.Name
			documents = append(documents, map[string]any{"addon": cliform.LowerKeys(w.object(addon))})
		}
		documents = append(documents, w.identities(cluster.Name, &extras.ClusterIdentities)...)
	}
	for _, group := range a.Nodegroups.items {
		documents = append(documents, map[string]any{a.Nodegroups.key: cliform.LowerKeys(w.object(group))})
	}
	documents = append(documents, w.keys(&a.LaunchFacts)...)
	return slices.DeleteFunc(documents, func(fields map[string]any) bool { return len(fields) == 0 }), w.err
}

// Counts returns the number of items of each list that is captured, by key.
func (a *Account) Counts() map[string]int {
	counts := map[string]int{}
	for _, s := range a.slots(newExtras()) {
		if s.list.Captured() {
			counts[s.list.Key()] = s.list.size()
		}
	}
	return counts
}

func (l *List[T]) size() int { return len(l.items) }

func (l *List[T]) untyped() any { return append([]T{}, l.items...) }

type writer struct {
	recorded bool
	err      error
}

func (w *writer) lists(slots []slot) map[string]any {
	fields := map[string]any{}
	var partial []string
	for _, s := range slots {
		if s.shape == singleItem || s.shape == ofKey || !s.list.Captured() {
			continue
		}
		if fields[s.key] = w.settled(cliform.List(s.list.untyped())); s.shape == reservations {
			fields[s.key] = []any{map[string]any{"Instances": fields[s.key]}}
		}
		if s.shape.lists() && !s.list.Complete() {
			partial = append(partial, s.key)
		}
	}
	if len(partial) > 0 {
		fields["Partial"] = partial
	}
	if w.recorded {
		fields["Queries"] = answersOf(slots)
	}
	return fields
}

func (w *writer) identities(cluster *string, identities *ClusterIdentities) []map[string]any {
	var documents []map[string]any
	for _, entry := range identities.AccessEntryDetails.items {
		entry.ClusterName = cluster
		documents = append(documents, map[string]any{identities.AccessEntryDetails.key: cliform.LowerKeys(w.object(entry))})
	}
	for _, association := range identities.PodIdentities.items {
		association.ClusterName = cluster
		documents = append(documents, map[string]any{identities.PodIdentities.key: cliform.LowerKeys(w.object(association))})
	}
	return documents
}

func (w *writer) keys(facts *LaunchFacts) []map[string]any {
	var documents []map[string]any
	for _, key := range facts.Keys.items {
		document := map[string]any{facts.Keys.key: w.object(key)}
		if policy, found := facts.KeyPolicies.Peek(*key.KeyId); found {
			document[facts.KeyPolicies.key] = policy.Policy
		}
		if known, found := facts.KeyGrants.Peek(*key.KeyId); found {
			document[facts.KeyGrants.key] = w.settled(cliform.List(append([]kmstypes.GrantListEntry{}, known.Grants...)))
			document["Truncated"] = known.Partial
		}
		documents = append(documents, document)
	}
	return documents
}

func (w *writer) object(typed any) any {
	return w.settled(cliform.Object(typed))
}

func (w *writer) settled(value any, err error) any {
	w.err = cmp.Or(w.err, err)
	settle(value)
	return value
}

// settle puts tags in a stable order, and spells a policy as the AWS CLI does.
func settle(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			settle(item)
		}
	case map[string]any:
		for key, field := range value {
			switch {
			case key == "Tags":
				sortTags(field)
			case slices.Contains(policyFields, key):
				value[key] = policyAsObject(field)
			default:
				settle(field)
			}
		}
	}
}

func sortTags(tags any) {
	list, _ := tags.([]any) // those of EKS are a map
	key := func(tag any) string {
		fields, _ := tag.(map[string]any)
		return fmt.Sprint(fields["Key"])
	}
	slices.SortFunc(list, func(a, b any) int { return strings.Compare(key(a), key(b)) })
}

func policyAsObject(policy any) any {
	text, _ := policy.(string)
	if decoded, err := url.PathUnescape(text); err == nil && !strings.HasPrefix(text, "{") {
		text = decoded
	}
	var object map[string]any
	if utiljson.Unmarshal([]byte(text), &object) != nil {
		return policy
	}
	return object
}

// AddonConfigurations returns the configuration of every addon that has one.
func (a *Account) AddonConfigurations() []string {
	var texts []string
	for _, extras := range a.extras {
		for _, addon := range extras.Addons.items {
			if addon.ConfigurationValues != nil {
				texts = append(texts, *addon.ConfigurationValues)
			}
		}
	}
	return texts
}

// WithAddonConfigurations returns an account, only to be read, in which each addon's configuration is replaced. It shares all else.
func (a *Account) WithAddonConfigurations(replace func(string) string) *Account {
	copied := *a
	copied.extras = maps.Clone(a.extras)
	for cluster, extras := range a.extras {
		own := *extras
		own.Addons.items = slices.Clone(extras.Addons.items)
		for i, addon := range own.Addons.items {
			if addon.ConfigurationValues != nil {
				own.Addons.items[i].ConfigurationValues = new(replace(*addon.ConfigurationValues))
			}
		}
		copied.extras[cluster] = &own
	}
	return &copied
}
