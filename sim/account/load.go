package account

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/document"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/near"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/snapshotfile"
)

// Load lays files, or the files of folders, over the account. Of two items with one id, the later wins.
func (a *Account) Load(ctx context.Context, paths ...string) error {
	for _, path := range paths {
		files, err := document.Files(path, false)
		if err != nil {
			return err
		}
		for _, file := range files {
			text, err := document.ReadFile(ctx, file)
			if err != nil {
				return err
			}
			if err := a.read(ctx, file, text); err != nil {
				return err
			}
		}
	}
	return a.settle()
}

// Parse lays UTF-8 text, YAML or JSON, over the account. file names the text in messages.
func (a *Account) Parse(ctx context.Context, file string, text []byte) error {
	if err := a.read(ctx, file, text); err != nil {
		return err
	}
	return a.settle()
}

func (a *Account) read(ctx context.Context, file string, text []byte) error {
	if snapshot, err := snapshotfile.Open(file, text); err != nil {
		return err
	} else if snapshot != nil {
		return a.readSnapshot(ctx, file, snapshot)
	}
	documents, err := document.Parse(ctx, file, text)
	if err != nil {
		return err
	}
	if len(documents) == 0 {
		return document.Errorf(file, 0, "the file is empty; did the command that wrote it fail?")
	}
	for _, doc := range documents {
		switch fields := doc.Value.(type) {
		case map[string]any:
			err = (&reply{account: a, file: file, fields: fields, place: doc.Place}).read(ctx)
		case []any:
			err = document.Errorf(file, doc.Place.Line, "a bare array does not say what it lists, or whether it is whole; export again without --query, as json or yaml")
		default:
			err = document.Errorf(file, doc.Place.Line, "this is no reply of the AWS CLI; export again with --output json")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// settle sorts the lists, and gives entries and addons that named no cluster to the only one.
func (a *Account) settle() error {
	if loose, ok := a.extras[""]; ok && len(a.Clusters.items) > 0 {
		files := slices.Concat(loose.AccessEntries.files, loose.Addons.files, loose.AddonNames.files,
			loose.AccessEntryDetails.files, loose.PodIdentities.files, loose.PodIdentityNames.files)
		if len(files) > 0 && len(a.Clusters.items) > 1 {
			return document.Errorf(files[0], 0, "there are several EKS clusters, so access entries and addons must stand in one document with their cluster")
		}
		owner := a.ExtrasToRecord(*a.Clusters.items[0].Name)
		owner.AccessEntries.absorb(&loose.AccessEntries)
		owner.Addons.absorb(&loose.Addons)
		owner.AddonNames.absorb(&loose.AddonNames)
		owner.absorb(&loose.ClusterIdentities)
		delete(a.extras, "")
	}
	for _, extras := range a.extras {
		for _, s := range a.slots(extras) {
			s.list.sort()
		}
	}
	return a.checkRegions()
}

// reply is one document of an account file.
type reply struct {
	account *Account
	file    string
	fields  map[string]any
	place   document.Place
}

func (r *reply) read(ctx context.Context) error {
	slots := r.account.slots(r.account.ExtrasToRecord(r.clusterName()))
	if err := r.checkKeys(slots); err != nil {
		return err
	}
	if err := errors.Join(r.readText("Region", &r.account.region), r.readText("Account", &r.account.id), r.readPartial(slots), r.readQueries(slots)); err != nil {
		return err
	}
	for _, s := range slots {
		if !r.has(s.key) {
			continue
		}
		if r.isRecord() {
			r.takeRecorded(s)
		} else {
			s.list.seenIn(r.file, s.shape.lists() && !r.has(invalidParameters))
		}
		if r.hasMorePages() {
			s.list.markPartial()
		}
		if err := r.readSlot(ctx, s); err != nil {
			return err
		}
	}
	r.readInvalidParameters()
	return nil
}

// invalidParameters marks the reply of get-parameters, which is a fetch by name.
const invalidParameters = "InvalidParameters"

// readInvalidParameters takes in the names that were asked for and do not exist. Nothing follows for any other.
func (r *reply) readInvalidParameters() {
	parameters := &r.account.Parameters
	for _, item := range fieldpath.Items(r.fields, invalidParameters) {
		if name, _ := item.(string); name != "" {
			parameters.remember(Answer{Query: Query{Key: parameters.key, ID: name}, Action: "ssm:GetParameters"})
		}
	}
}

func (r *reply) clusterName() string {
	for _, path := range []string{"cluster.name", "addon.clusterName", "accessEntry.clusterName", "association.clusterName", "associations[0].clusterName"} {
		if name, ok := fieldpath.Get(r.fields, path).(string); ok {
			return name
		}
	}
	return ""
}

func (r *reply) hasMorePages() bool {
	isSet := func(key string) bool { return r.fields[key] != nil && r.fields[key] != "" && r.fields[key] != false }
	return isSet("NextToken") || isSet("nextToken") || isSet("IsTruncated") || isSet("Truncated")
}

func (r *reply) readText(key string, into *string) error {
	switch value := r.fields[key].(type) {
	case nil:
	case string:
		*into = value
	default:
		return document.Errorf(r.file, r.place.Key(key).Line, "%s must be text; put it in quotes", key)
	}
	return nil
}

func (r *reply) readPartial(slots []slot) error {
	names, ok := r.fields["Partial"].([]any)
	if !ok && r.fields["Partial"] != nil {
		return document.Errorf(r.file, r.place.Key("Partial").Line, "Partial must be a list of keys, as in [Images]")
	}
	for i, item := range names {
		name, keys := fmt.Sprint(item), replyKeys(slots)
		if !slices.Contains(keys, name) {
			return document.Errorf(r.file, r.place.Key("Partial").Index(i).Line, "Partial names %q, which is no key of an account file%s", name, near.Hint(name, keys))
		}
		if at := slices.IndexFunc(slots, func(s slot) bool { return s.key == name }); at >= 0 && !r.isRecord() {
			slots[at].list.markPartial()
		}
	}
	return nil
}

func (r *reply) readSlot(ctx context.Context, s slot) error {
	var items []rawItem
	err := r.eachOfSlot(ctx, s, func(path string, item any, place document.Place) error {
		if r.account.items++; r.account.items > document.MaxItems {
			return document.TooMany(r.file)
		}
		if place.Size > document.MaxObjectBytes {
			return document.Errorf(r.file, place.Line, "%s, with aliases expanded, is larger than the limit of 4 MiB", path)
		}
		items = append(items, rawItem{path, item, place})
		return nil
	})
	if err != nil {
		return err
	}
	err = s.list.decode(ctx, items)
	if fault, ok := errors.AsType[*itemError](err); ok {
		return fault.in(r.file)
	}
	return err
}

func (r *reply) eachOfSlot(ctx context.Context, s slot, readItem func(string, any, document.Place) error) error {
	value, place := r.fields[s.key], r.place.Key(s.key)
	switch s.shape {
	case singleItem:
		if value == nil {
			return document.Errorf(r.file, place.Line, "%s is empty; leave the key out if it was not captured", s.key)
		}
		return readItem(s.key, value, place)
	case ofKey:
		id := fieldpath.Text(r.fields, "KeyMetadata.KeyId")
		if id == "" {
			return document.Errorf(r.file, place.Line, "%s does not say which key it is of, so it must stand in one document with the KeyMetadata of `aws kms describe-key`", s.key)
		}
		return readItem(s.key, map[string]any{"KeyID": id, s.key: value, "Partial": r.hasMorePages()}, place)
	case reservations:
		return r.eachItem(ctx, s.key, value, place, func(path string, item any, place document.Place) error {
			return r.eachItem(ctx, path+".Instances", fieldpath.Get(item, "Instances"), place.Key("Instances"), readItem)
		})
	default:
		return r.eachItem(ctx, s.key, value, place, readItem)
	}
}

func (r *reply) eachItem(ctx context.Context, path string, value any, place document.Place, read func(string, any, document.Place) error) error {
	items, ok := value.([]any)
	if !ok {
		return document.Errorf(r.file, place.Line, "%s must be a list; write [] if there are none, or leave the key out if it was not captured", path)
	}
	for i, item := range items {
		if err := errors.Join(ctx.Err(), read(fieldpath.Index(path, i), item, place.Index(i))); err != nil {
			return err
		}
	}
	return nil
}
