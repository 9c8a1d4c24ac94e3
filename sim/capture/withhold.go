package capture

import (
	"strings"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/account"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/private"
)

// withholdFacts puts digests in a document of an account, for an addon's configuration and for parameters that nothing selects.
func withholdFacts(facts *account.Account, document map[string]any) {
	withhold(document["addon"], "configurationValues")
	withhold(fieldpath.Get(document, "cluster.connectorConfig"), "activationCode")
	for _, parameter := range fieldpath.Items(document, parametersKey) {
		name, value := fieldpath.Text(parameter, "Name"), fieldpath.Text(parameter, "Value")
		harmless := imageID.MatchString(strings.TrimSpace(value)) || strings.HasPrefix(name, publicParameters)
		if !harmless && !facts.Parameters.Asked(account.Query{ID: name}) {
			withhold(parameter, "Value")
		}
	}
}

func withhold(item any, key string) {
	fields, _ := item.(map[string]any)
	if text, ok := fields[key].(string); ok {
		fields[key] = private.Digest(text)
	}
}
