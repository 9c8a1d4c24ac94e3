package emulator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/account"
)

// unfit is the reason why an item is not even offered to the emulator.
type unfit string

func (u unfit) Error() string { return string(u) }

// seedEach seeds the items of a list. One that the emulator refuses stays in the overlay.
func seedEach[T any](s *seeder, items *account.List[T], id func(T) *string, seed func(T) error) {
	for _, resource := range items.Items() {
		if s.failure != nil {
			return
		}
		name := aws.ToString(id(resource))
		if why := s.refusal(name, seed(resource)); why != "" {
			s.Kept = append(s.Kept, Kept{items.Key(), name, why})
		} else {
			s.Held[items.Key()]++
			s.seeded[itemRef{items.Key(), name}] = true
		}
	}
}

// part notes it if the emulator refused a part of an item.
func (s *seeder) part(owner *string, what string, err error) {
	if why := s.refusal(*owner, err); why != "" {
		s.Parts = append(s.Parts, Kept{Key: what, Name: *owner, Why: why})
	}
}

func (s *seeder) refusal(name string, err error) string {
	if reason, ok := errors.AsType[unfit](err); ok {
		return string(reason)
	}
	if refused, ok := errors.AsType[smithy.APIError](err); ok && refused.ErrorCode() != "UnknownError" {
		return "the emulator refuses it with " + refused.ErrorCode()
	}
	if response, ok := errors.AsType[*smithyhttp.ResponseError](err); ok && response.Response.Response != nil && response.HTTPStatusCode() >= 400 {
		return "the emulator does not implement it"
	}
	if _, ok := errors.AsType[smithy.InvalidParamsError](err); ok {
		return "it lacks a field that the emulator needs"
	}
	if err != nil && s.failure == nil {
		s.failure = fmt.Errorf("seeding the emulator with %s: %w", name, err)
	}
	return ""
}

// emulated returns the emulator's id for one of the user's, or else the id itself.
func (s *seeder) emulated(id *string) *string {
	if mapped, ok := s.ids[aws.ToString(id)]; ok {
		return &mapped
	}
	return id
}

// ensure returns the emulator's counterpart of a resource, which it creates if there is none, and gives it the resource's tags.
func ensure[T any](ctx context.Context, s *seeder, present *account.List[T], id *string, tags []ec2types.Tag,
	identify func(T) (*string, []ec2types.Tag), create func() (*T, error),
) (T, error) {
	resource, found := present.Get(*s.emulated(id))
	if !found {
		made, err := create()
		if err != nil {
			return resource, err
		}
		resource = *made
	}
	emulated, oldTags := identify(resource)
	s.ids[*id] = *emulated
	// Not cancelled: without its tag, the next load would make the resource again.
	s.part(id, "tags", s.retag(context.WithoutCancel(ctx), *emulated, oldTags, append(slices.Clip(tags), ec2types.Tag{Key: aws.String(idTag), Value: id})))
	return resource, nil
}

func (s *seeder) retag(ctx context.Context, id string, old, wanted []ec2types.Tag) error {
	var gone []ec2types.Tag
	for _, tag := range old {
		if !slices.ContainsFunc(wanted, func(kept ec2types.Tag) bool { return aws.ToString(kept.Key) == aws.ToString(tag.Key) }) {
			gone = append(gone, ec2types.Tag{Key: tag.Key})
		}
	}
	if len(gone) > 0 {
		if _, err := s.ec2.DeleteTags(ctx, &ec2.DeleteTagsInput{Resources: []string{id}, Tags: gone}); err != nil {
			return err
		}
	}
	_, err := s.ec2.CreateTags(ctx, &ec2.CreateTagsInput{Resources: []string{id}, Tags: wanted})
	return err
}

// orZero returns a call's output, or an empty one if it failed, so that its fields can be read either way.
func orZero[T any](out *T) *T { return cmp.Or(out, new(T)) }

// release frees an id from a resource that was deleted and is still listed.
func (s *seeder) release(ctx context.Context, id *string) {
	_, err := s.ec2.DeleteTags(ctx, &ec2.DeleteTagsInput{Resources: []string{*s.emulated(id)}, Tags: []ec2types.Tag{{Key: aws.String(idTag)}}})
	s.part(id, "tags", err)
	delete(s.ids, *id)
}

// allEmulated leaves out the ids of what the emulator does not hold.
func (s *seeder) allEmulated(ids []string) []string {
	var emulated []string
	for _, id := range ids {
		if mapped, ok := s.ids[id]; ok {
			emulated = append(emulated, mapped)
		}
	}
	return emulated
}
