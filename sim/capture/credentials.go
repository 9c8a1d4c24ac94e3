package capture

import (
	"context"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/ec2rolecreds"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/feature/ec2/imds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go/logging"
)

// ConfiguredRegion returns the region that Connect would read, or "". It sends no request.
func ConfiguredRegion(ctx context.Context, options Options) (string, error) {
	settings, err := loadSettings(ctx, options)
	return settings.Region, err
}

// loadSettings reads the environment and the shared files. It fetches no credentials yet.
func loadSettings(ctx context.Context, options Options) (settings aws.Config, err error) {
	// The SDK makes the clients that assume a role before it knows the endpoint, and they would go to AWS's own STS.
	toEndpoint := func(o *sts.Options) {
		if options.Endpoint != "" {
			o.BaseEndpoint = &options.Endpoint
		} else if o.BaseEndpoint == nil {
			o.BaseEndpoint = settings.BaseEndpoint
		}
	}
	settings, err = config.LoadDefaultConfig(ctx,
		config.WithSharedConfigProfile(options.Profile), config.WithRegion(options.Region), config.WithDefaultRegion(options.FallbackRegion),
		config.WithHTTPClient(httpClient(options)), config.WithLogger(logging.Nop{}),
		config.WithAssumeRoleCredentialOptions(func(o *stscreds.AssumeRoleOptions) {
			o.Client = roleClient{o.Client, toEndpoint}
			o.TokenProvider = func() (string, error) { return options.askForCode(ctx, aws.ToString(o.SerialNumber)) }
		}),
		config.WithWebIdentityRoleCredentialOptions(func(o *stscreds.WebIdentityRoleOptions) { o.Client = webIdentityClient{o.Client, toEndpoint} }),
		// Away from EC2 nothing answers, and the SDK would try again.
		config.WithEC2RoleCredentialOptions(func(o *ec2rolecreds.Options) { o.Client = imds.New(imds.Options{Retryer: aws.NopRetryer{}}) }))
	if err != nil {
		return settings, fmt.Errorf("reading the AWS configuration: %w", err)
	}
	return settings, nil
}

func (o Options) askForCode(ctx context.Context, device string) (string, error) {
	if o.MFACode == nil {
		return "", fmt.Errorf("the profile needs the code of %s, and there is no terminal to ask on", device)
	}
	return o.MFACode(ctx, device)
}

type roleClient struct {
	client stscreds.AssumeRoleAPIClient
	option func(*sts.Options)
}

func (c roleClient) AssumeRole(ctx context.Context, input *sts.AssumeRoleInput, options ...func(*sts.Options)) (*sts.AssumeRoleOutput, error) {
	return c.client.AssumeRole(ctx, input, append(options, c.option)...)
}

type webIdentityClient struct {
	client stscreds.AssumeRoleWithWebIdentityAPIClient
	option func(*sts.Options)
}

func (c webIdentityClient) AssumeRoleWithWebIdentity(
	ctx context.Context, input *sts.AssumeRoleWithWebIdentityInput, options ...func(*sts.Options),
) (*sts.AssumeRoleWithWebIdentityOutput, error) {
	return c.client.AssumeRoleWithWebIdentity(ctx, input, append(options, c.option)...)
}

func explainCredentials(settings aws.Config, err error) error {
	if aws.IsCredentialsProvider(settings.Credentials, (*ec2rolecreds.Provider)(nil)) { // the end of the chain
		return errors.New("found no AWS credentials; log in, give --profile, or set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	}
	return fmt.Errorf("getting AWS credentials: %w", err)
}
