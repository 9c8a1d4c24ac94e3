package plugin

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/sandbox"
)

var (
	attachFlags    = []string{"kubeconfig", "context", "aws-endpoint-url", "allow-host"}
	containerFlags = []string{"node-image", "localstack-image", "port"}
)

func (o *sandboxOptions) newUpCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "up",
		Short: "Start a sandbox, or adopt servers that already run",
		Long: `Start a kind cluster and LocalStack, and install the CRDs. Run again, it brings
back what has stopped. If it fails or is interrupted, it removes what it made.

It needs Docker, or the runtime that KIND_EXPERIMENTAL_PROVIDER names.
LOCALSTACK_AUTH_TOKEN, if it is set, is passed to LocalStack.

--attach needs no container engine. It refuses a cluster that has Karpenter, CAPA
or nodes on AWS, and an endpoint that is neither LocalStack nor moto.`,
		Example: `  kubectl nodeclass sandbox up

  # A second one, with LocalStack on its usual port
  kubectl nodeclass sandbox up --name upgrade --port 4566

  # An API server and moto that already run
  kubectl nodeclass sandbox up --attach --kubeconfig test.kubeconfig --aws-endpoint-url http://127.0.0.1:5000`,
	}
	var options sandbox.Options
	var attachment sandbox.Attachment
	flags := command.Flags()
	flags.StringVar(&options.Region, "region", "", "The emulator's region until an account is loaded (default "+sandbox.DefaultRegion+")")
	flags.StringVar(&options.NodeImage, "node-image", "", "kind's node image (default: that of the linked kind)")
	flags.StringVar(&options.LocalStackImage, "localstack-image", "", "LocalStack's image (default "+sandbox.DefaultLocalStackImage+")")
	flags.IntVar(&options.Port, "port", 0, "LocalStack's port on 127.0.0.1 (default: a free one)")
	attach := flags.Bool("attach", false, "Adopt an API server and an emulator that already run")
	flags.StringVar(&attachment.Kubeconfig, "kubeconfig", "", "With --attach: the API server's kubeconfig, which is only read")
	flags.StringVar(&attachment.Context, "context", "", "With --attach: the kubeconfig's context (default: its current one)")
	flags.StringVar(&attachment.Endpoint, "aws-endpoint-url", "", "With --attach: the endpoint of LocalStack or moto")
	flags.StringSliceVar(&attachment.AllowedHosts, "allow-host", nil, "With --attach: a host that may be used although it is not loopback")
	command.RunE = func(command *cobra.Command, _ []string) error {
		if *attach {
			options.Attach = &attachment
		}
		if err := checkUpFlags(command, options); err != nil {
			return err
		}
		options.Name = o.name
		options.Progress = func(part, step string) { fmt.Fprintf(o.ErrOut, "%-11s %s\n", part+":", report.Printable(step)) }
		if _, err := sandbox.Up(command.Context(), options); err != nil {
			return err
		}
		_, err := fmt.Fprintf(o.Out, "The sandbox %q is up. Next:\n  %s --demo    # or --snapshot, --account, --state\n  eval \"$(%s)\"\n  %s --watch\n",
			o.name, o.spell("sandbox load"), o.spell("sandbox env"), o.spell("simulate --sandbox"))
		return err
	}
	return command
}

func checkUpFlags(command *cobra.Command, options sandbox.Options) error {
	forAttach, forContainers := slices.IndexFunc(attachFlags, command.Flags().Changed), slices.IndexFunc(containerFlags, command.Flags().Changed)
	switch attachment := options.Attach; {
	case attachment == nil && forAttach >= 0:
		return fmt.Errorf("--%s is for --attach; a new sandbox gets a cluster and an emulator of its own", attachFlags[forAttach])
	case attachment != nil && forContainers >= 0:
		return fmt.Errorf("--%s is not for --attach, which starts no container", containerFlags[forContainers])
	case attachment != nil && (attachment.Kubeconfig == "" || attachment.Endpoint == ""):
		return errors.New("--attach needs both --kubeconfig and --aws-endpoint-url; it takes neither from the environment, which may lead to production")
	case options.Port < 0 || options.Port > math.MaxUint16:
		return fmt.Errorf("--port %d must be between 1 and %d", options.Port, math.MaxUint16)
	default:
		return nil
	}
}
