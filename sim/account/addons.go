package account

import (
	"maps"
	"slices"
)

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
