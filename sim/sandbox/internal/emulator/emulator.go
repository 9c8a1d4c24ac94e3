// Package emulator seeds LocalStack or moto from an account, and reads it back in the account's own ids.
package emulator

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/account"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/capture"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/sandbox/internal/guard"
)

// Dummy is the access key and the secret key of every call.
const Dummy = "test"

const (
	// idTag tells, in the emulator, which of the user's resources one stands for.
	idTag = "kubectl-nodeclass/id"
	// loadedParameter names the load that the emulator holds, or says that one is under way. LocalStack forgets all when it stops.
	loadedParameter = "/kubectl-nodeclass/loaded"
	underWay        = "under way"
)

// item is a resource as the AWS CLI prints it.
type item = map[string]any

// list is a key of an account file, and the field that identifies its items.
type list struct{ key, idField string }

// held are the lists that the emulator can hold. All others stay in the overlay.
var held = []list{
	{"Vpcs", "VpcId"}, {"Subnets", "SubnetId"}, {"InternetGateways", "InternetGatewayId"}, {"NatGateways", "NatGatewayId"},
	{"RouteTables", "RouteTableId"}, {"SecurityGroups", "GroupId"}, {"VpcEndpoints", "VpcEndpointId"}, {"KeyPairs", "KeyName"},
	{"Roles", "RoleName"}, {"InstanceProfiles", "InstanceProfileName"}, {"Parameters", "Name"},
}

// catalog are the other lists that an emulator answers. They are large, and stand in only while no account is loaded.
var catalog = []string{"InstanceTypes", "InstanceTypeOfferings", "AvailabilityZones", "Images", "Snapshots", "Reservations", "clusters"}

func (l list) items(document item) []item { return members(document[l.key]) }

func (l list) id(resource item) string { return text(resource, l.idField) }

// members returns the items of a value that is a list.
func members(field any) []item {
	values, _ := field.([]any)
	items := make([]item, 0, len(values))
	for _, value := range values {
		if fields, ok := value.(item); ok {
			items = append(items, fields)
		}
	}
	return items
}

func text(resource item, field string) string {
	value, _ := resource[field].(string)
	return value
}

// Emulator is one region of an emulator.
type Emulator struct {
	Hosts            guard.Hosts
	Endpoint, Region string
}

// Listing is what the emulator holds at one moment, in its own ids.
type Listing struct {
	facts     *account.Account
	documents []item
}

// List reads the lists that the emulator can hold and, if asked, its catalog.
func (e Emulator) List(ctx context.Context, withCatalog bool) (Listing, error) {
	if _, err := e.Hosts.Identify(ctx, e.Endpoint); err != nil {
		return Listing{}, err
	}
	var skip []string
	if !withCatalog {
		skip = catalog
	}
	facts, err := capture.ReadEmulator(ctx, e.Endpoint, e.Region, skip...)
	if err != nil {
		return Listing{}, fmt.Errorf("reading the emulator: %w", err)
	}
	for _, answer := range facts.Answers() {
		// Taken for empty, the list would say that all its items were deleted.
		if answer.Problem() != "" && slices.ContainsFunc(held, func(l list) bool { return l.key == answer.Key }) {
			return Listing{}, fmt.Errorf("reading the emulator at %s: %s", e.Endpoint, answer.Problem())
		}
	}
	documents, err := facts.Documents()
	return Listing{facts, documents}, err
}

// Held returns the lists that the emulator can hold, for telling whether they have changed.
func (l Listing) Held() map[string][]map[string]any {
	lists := map[string][]item{}
	for _, each := range held {
		lists[each.key] = slices.DeleteFunc(each.items(l.documents[0]), func(resource item) bool {
			return each.key == "Parameters" && isReserved(each.id(resource))
		})
	}
	return lists
}

// isReserved reports whether a parameter is AWS's or ours. An emulator's stock of AWS's names images that no account has.
func isReserved(name string) bool {
	return name == loadedParameter || strings.HasPrefix(name, "/aws/")
}

func (e Emulator) settings() (aws.Config, error) {
	client, err := e.Hosts.Emulator(e.Endpoint)
	return aws.Config{
		Region: e.Region, BaseEndpoint: &e.Endpoint, HTTPClient: client,
		Retryer: func() aws.Retryer { return aws.NopRetryer{} }, // a second try could make a duplicate
		Credentials: aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
			return aws.Credentials{AccessKeyID: Dummy, SecretAccessKey: Dummy}, nil
		}),
	}, err
}
