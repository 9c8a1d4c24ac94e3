package awsapi_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	iamtypes "github.com/aws/aws-sdk-go-v2/service/iam/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/account"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/awsapi"
)

func seeded(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	require.NoError(t, flag.Set("rapid.seed", "20"))
	require.NoError(t, flag.Set("rapid.checks", "1000"))
	rapid.Check(t, property)
}

// matchesByHand is the rule for patterns, written as plainly as it can be.
func matchesByHand(pattern, text []rune) bool {
	switch {
	case len(pattern) == 0:
		return len(text) == 0
	case pattern[0] == '*':
		return matchesByHand(pattern[1:], text) || len(text) > 0 && matchesByHand(pattern, text[1:])
	case len(text) == 0:
		return false
	case pattern[0] == '\\' && len(pattern) > 1 && strings.ContainsRune(`*?\`, pattern[1]):
		return pattern[1] == text[0] && matchesByHand(pattern[2:], text[1:])
	default:
		return (pattern[0] == '?' || pattern[0] == text[0]) && matchesByHand(pattern[1:], text[1:])
	}
}

func TestPatternsFollowTheRule(t *testing.T) {
	t.Parallel()
	word := rapid.StringOfN(rapid.SampledFrom([]rune("aA/.[é\n*?\\")), 0, 5, -1)
	seeded(t, func(t *rapid.T) {
		pattern, text := word.Draw(t, "pattern"), word.Draw(t, "text")
		require.Equal(t, matchesByHand([]rune(pattern), []rune(text)), awsapi.NewPattern(pattern).Matches(text))
		escaped := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`).Replace(text)
		require.True(t, awsapi.NewPattern(escaped).Matches(text))
	})
}

func FuzzPattern(f *testing.F) {
	f.Add(`a*\?`, "ab?")
	f.Fuzz(func(t *testing.T, pattern, text string) {
		if matches := awsapi.NewPattern(pattern).Matches(text); len(pattern) < 12 && strings.ToValidUTF8(pattern+" "+text, "") == pattern+" "+text {
			require.Equal(t, matchesByHand([]rune(pattern), []rune(text)), matches)
		}
	})
}

func filterOf(name string, values ...string) ec2types.Filter {
	return ec2types.Filter{Name: &name, Values: values}
}

func TestFiltersAreANDedAndValuesORed(t *testing.T) {
	t.Parallel()
	key, value := rapid.SampledFrom([]string{"team", "Team", "tier"}), rapid.SampledFrom([]string{"a", "A", "ab", "b"})
	filter := rapid.Custom(func(t *rapid.T) ec2types.Filter {
		if rapid.Bool().Draw(t, "by key") {
			return filterOf("tag-key", rapid.SliceOfN(key, 1, 2).Draw(t, "keys")...)
		}
		return filterOf("tag:"+key.Draw(t, "key"), rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "a*", "?"}), 1, 2).Draw(t, "values")...)
	})
	seeded(t, func(t *rapid.T) {
		tags := rapid.MapOf(key, value).Draw(t, "tags")
		var subnet ec2types.Subnet
		for k, v := range tags {
			subnet.Tags = append(subnet.Tags, ec2types.Tag{Key: &k, Value: &v})
		}
		filters := rapid.SliceOfN(filter, 0, 3).Draw(t, "filters")
		want := !slices.ContainsFunc(filters, func(f ec2types.Filter) bool {
			return !slices.ContainsFunc(f.Values, func(wanted string) bool {
				if name, byValue := strings.CutPrefix(*f.Name, "tag:"); byValue {
					return tags[name] != "" && matchesByHand([]rune(wanted), []rune(tags[name]))
				}
				return tags[wanted] != ""
			})
		})
		selected, _, err := awsapi.Subnets.Select([]ec2types.Subnet{subnet}, filters)
		require.NoError(t, err)
		require.Equal(t, want, len(selected) == 1)
	})
}

func TestASearchFindsWhatReadingEveryItemDoes(t *testing.T) {
	t.Parallel()
	name := rapid.StringMatching(`[ab*]{0,3}`)
	filter := rapid.Custom(func(t *rapid.T) ec2types.Filter {
		return filterOf("tag:team", rapid.SliceOfN(rapid.StringMatching(`[ab]{0,2}[ab*?\\]{0,2}`), 1, 2).Draw(t, "values")...)
	})
	seeded(t, func(t *rapid.T) {
		facts := account.New()
		facts.Subnets.StartEmpty()
		tagged := func() []ec2types.Tag { return []ec2types.Tag{{Key: new("team"), Value: new(name.Draw(t, "team"))}} }
		for i := range 8 {
			facts.Subnets.Put(ec2types.Subnet{SubnetId: new(fmt.Sprint("subnet-", i)), Tags: tagged()})
		}
		filters := rapid.SliceOfN(filter, 1, 2).Draw(t, "filters")
		for _, change := range []func(){
			func() {},
			func() { facts.Subnets.Edit("subnet-3", func(s *ec2types.Subnet) { s.Tags = tagged() }) },
			func() { facts.Subnets.Remove("subnet-1") },
			func() { facts.Subnets.Put(ec2types.Subnet{SubnetId: new("subnet-5"), Tags: tagged()}) },
		} {
			change()
			want, doubtful, err := awsapi.Subnets.Select(facts.Subnets.Items(), filters)
			require.NoError(t, err)
			client := awsapi.NewClient(facts)
			found, err := client.DescribeSubnets(t.Context(), &ec2.DescribeSubnetsInput{Filters: filters})
			require.NoError(t, err)
			require.Equal(t, want, found.Subnets)
			require.Equal(t, doubtful, len(client.Gaps()) > 0)
		}
	})
}

func TestAMissIsUnknownUnlessTheListIsWhole(t *testing.T) {
	t.Parallel()
	const whole = "SecurityGroups: [{GroupId: sg-1, GroupName: web}, {GroupId: sg-2, GroupName: web2}]"
	const partial = whole + "\nNextToken: more"
	byName := func(name string) ec2.DescribeSecurityGroupsInput {
		return ec2.DescribeSecurityGroupsInput{Filters: []ec2types.Filter{filterOf("group-name", name)}}
	}
	for name, test := range map[string]struct {
		facts string
		query ec2.DescribeSecurityGroupsInput
		want  string
	}{
		"a miss in a whole list":     {whole, byName("db"), "0 found, 0 gaps"},
		"a miss in a partial list":   {partial, byName("db"), "unknown"},
		"a hit in a partial list":    {partial, byName("web"), "1 found, 1 gaps"},
		"an id in a partial list":    {partial, ec2.DescribeSecurityGroupsInput{Filters: []ec2types.Filter{filterOf("group-id", "sg-1")}}, "1 found, 0 gaps"},
		"not captured":               {"Region: eu-west-1", byName("web"), "unknown"},
		"a dead id as a parameter":   {whole, ec2.DescribeSecurityGroupsInput{GroupIds: []string{"sg-1", "sg-9"}}, "InvalidGroup.NotFound"},
		"an unseen id":               {partial, ec2.DescribeSecurityGroupsInput{GroupIds: []string{"sg-9"}}, "unknown"},
		"a ? that could match none":  {whole, byName("web?"), "1 found, 1 gaps"},
		"a filter that we lack":      {whole, ec2.DescribeSecurityGroupsInput{Filters: []ec2types.Filter{filterOf("ip-permission.cidr", "*")}}, "unknown"},
		"a value over EC2's limit":   {whole, byName(strings.Repeat("x", 256)), "FilterLimitExceeded"},
		"more values than EC2 takes": {whole, ec2.DescribeSecurityGroupsInput{Filters: []ec2types.Filter{filterOf("group-id", slices.Repeat([]string{"sg-1"}, 201)...)}}, "FilterLimitExceeded"},
	} {
		t.Run(name, func(t *testing.T) {
			facts := account.New()
			require.NoError(t, facts.Parse(t.Context(), "facts.yaml", []byte(test.facts)))
			client := awsapi.NewClient(facts)
			out, err := client.DescribeSecurityGroups(t.Context(), &test.query)
			assert.Equal(t, test.want == "unknown", awsapi.IsUnknown(err))
			if err == nil {
				assert.Equal(t, test.want, fmt.Sprintf("%d found, %d gaps", len(out.SecurityGroups), len(client.Gaps())))
			} else {
				assert.ErrorContains(t, err, test.want)
			}
		})
	}
}

func TestTrustPolicies(t *testing.T) {
	t.Parallel()
	const allow = `{"Effect":"Allow","Action":["sts:TagSession","sts:AssumeRole"],"Principal":{"Service":["eks.amazonaws.com","ec2.amazonaws.com"]}}`
	for policy, want := range map[string]string{
		`{"Statement":` + allow + `}`: "true true",
		`%7B%22Statement%22%3A%5B%7B%22Effect%22%3A%22Allow%22%2C%22Action%22%3A%22sts%3A*%22%2C%22Principal%22%3A%22*%22%7D%5D%7D`: "true true",
		`{"Statement":[{"Effect":"Allow","Action":"sts:AssumeRole","Principal":{"Service":"lambda.amazonaws.com"}}]}`:               "false true",
		`{"Statement":[` + allow + `,{"Effect":"Deny","Action":"*","Principal":"*"}]}`:                                              "false true",
		``: "false false",
	} {
		assert.Equal(t, want, fmt.Sprint(awsapi.Trusts(iamtypes.Role{AssumeRolePolicyDocument: aws.String(policy)}, "ec2.amazonaws.com")), policy)
	}
}
