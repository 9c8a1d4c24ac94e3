package sandbox

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/sandbox/internal/emulator"
)

// Status is how a sandbox is doing.
type Status struct {
	Name string `json:"name"`
	// Runtime runs its containers. It is empty for an attached sandbox.
	Runtime    string       `json:"runtime"`
	Kubeconfig string       `json:"kubeconfig"`
	Region     string       `json:"region"`
	Cluster    ServerStatus `json:"cluster"`
	Emulator   ServerStatus `json:"emulator"`
	// IDs are the emulator's, by those of the loaded account.
	IDs map[string]string `json:"ids"`
}

// ServerStatus is how one of a sandbox's two servers is doing.
type ServerStatus struct {
	Address string `json:"address"`
	// Problem is empty if it is ready.
	Problem string `json:"problem"`
}

// Status asks both servers. One that is not ready has a Problem, and is no error.
func (s *Sandbox) Status(ctx context.Context) (Status, error) {
	status := Status{
		Name: s.name, Runtime: s.record.Runtime, Kubeconfig: s.folder.Kubeconfig(), Region: s.record.Region,
		Emulator: ServerStatus{Address: s.record.Endpoint}, IDs: map[string]string{},
	}
	overlay, err := s.readAccountOverlay()
	if err != nil {
		return status, err
	} else if !overlay.Empty() {
		status.IDs = overlay.IDs
	}
	server, err := s.server()
	if err == nil {
		status.Cluster.Address = server.Address()
		_, err = server.Marked(ctx, s.record.ID)
	}
	if err != nil {
		status.Cluster.Problem = err.Error()
	}
	listing, err := s.emulator().List(ctx, false)
	if err == nil {
		err = overlay.Check(listing)
	}
	if err != nil {
		status.Emulator.Problem = err.Error()
	}
	return status, ctx.Err()
}

// Variable is an environment variable. One with no value is to be unset.
type Variable struct{ Name, Value string }

// Environment returns what points kubectl, the AWS CLI and Terraform at the sandbox, and leaves them no way to real credentials.
func (s *Sandbox) Environment() []Variable {
	variables := []Variable{
		{"KUBECONFIG", s.folder.Kubeconfig()}, {"AWS_ENDPOINT_URL", s.record.Endpoint},
		{"AWS_REGION", s.record.Region}, {"AWS_DEFAULT_REGION", s.record.Region},
		{"AWS_ACCESS_KEY_ID", emulator.Dummy}, {"AWS_SECRET_ACCESS_KEY", emulator.Dummy},
		{"AWS_CONFIG_FILE", os.DevNull}, {"AWS_SHARED_CREDENTIALS_FILE", os.DevNull}, {"AWS_EC2_METADATA_DISABLED", "true"},
	}
	unset := []string{
		"AWS_PROFILE", "AWS_DEFAULT_PROFILE", "AWS_SESSION_TOKEN", "AWS_SECURITY_TOKEN", "AWS_CREDENTIAL_EXPIRATION", "AWS_ROLE_ARN",
		"AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_IGNORE_CONFIGURED_ENDPOINT_URLS",
	}
	for _, entry := range slices.Sorted(slices.Values(os.Environ())) {
		// One service's endpoint outranks the general one.
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "AWS_ENDPOINT_URL_") && strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == "" {
			unset = append(unset, name)
		}
	}
	for _, name := range unset {
		variables = append(variables, Variable{Name: name})
	}
	return variables
}
