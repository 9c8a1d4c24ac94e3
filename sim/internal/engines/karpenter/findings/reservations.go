package findings

import (
	"context"
	"fmt"
	"slices"
	"time"

	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engines/karpenter/controller"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

const reservationNotice = 7 * 24 * time.Hour

var reservationGone = &rule{
	Rule: report.Rule{
		ID: "reservation-gone", Severity: report.Warning,
		Summary: "A term matches no active capacity reservation, so nodes quietly launch without it",
		When:    "A term matches none that is active at `--now`. A note in a reservation's last 7 days, or when the `ReservedCapacity` gate is off.",
		Fix:     "Select a current reservation, or remove the term.",
	},
	check: func(_ context.Context, c *checker) {
		if !c.Cluster.ReservedCapacity && len(c.Terms.Reservations) > 0 {
			c.raise(report.Finding{Field: "spec.capacityReservationSelectorTerms", Severity: report.Note,
				Message: "the feature gate ReservedCapacity is off, so these terms are ignored", Fix: "Turn the gate on, or remove the terms."})
			return
		}
		now := c.Cluster.Clock.Now()
		for _, term := range c.Terms.Reservations {
			if term.Answered && len(term.Matches) == 0 {
				finding := report.Finding{Field: term.Field, Message: "no active capacity reservation matches " + term.String()}
				c.raise(withNearMisses(finding, term, c.reservationCandidates(term)))
			}
			for _, match := range term.Matches {
				if match.EndDate != nil && match.EndDate.Sub(now) <= reservationNotice {
					c.raise(report.Finding{Field: term.Field, Severity: report.Note, Fix: "Extend the reservation, or select another before then.",
						Message: fmt.Sprintf("%s ends on %s", *match.CapacityReservationId, match.EndDate.UTC().Format(time.RFC3339))})
				}
			}
		}
	},
}

func (c *checker) reservationCandidates(term controller.Term[ec2types.CapacityReservation]) []candidate {
	var candidates []candidate
	for _, r := range c.facts.CapacityReservations.Items() {
		item := candidate{id: *r.CapacityReservationId, tags: r.Tags, owner: *r.OwnerId, owned: len(term.Owners) == 0 || slices.Contains(term.Owners, *r.OwnerId)}
		if r.EndDate != nil && !r.EndDate.After(c.Cluster.Clock.Now()) {
			item.excluded = "it ended on " + r.EndDate.UTC().Format(time.DateOnly)
		} else if r.State != ec2types.CapacityReservationStateActive {
			item.excluded = "the state is " + string(r.State)
		}
		candidates = append(candidates, item)
	}
	return candidates
}
