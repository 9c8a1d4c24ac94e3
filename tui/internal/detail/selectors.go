package detail

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/account"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/internal/draw"
)

const (
	barWidth = 12
	// fewAddresses are what one node and its pods can take.
	fewAddresses = 32
	// AWS keeps five addresses of every subnet.
	reservedAddresses = 5
)

// selectors puts each selector beside what it matches today or, with no AWS facts, what the controller last found.
func (p *Page) selectors(s Subject, result report.Result) {
	selections := slices.Clone(result.Selections)
	for _, selector := range s.Selectors {
		if s.Kind == bindingKind || s.Kind == controlPlaneKind && selector.What == "subnets" {
			continue // drawn as a picture
		}
		selection := report.Selection{What: selector.What, Field: selector.Field, Chosen: selector.Resolved}
		if at := slices.IndexFunc(selections, func(other report.Selection) bool { return other.Field == selector.Field || other.What == selector.What }); at >= 0 {
			selection, selector.Known = selections[at], true
			selections = slices.Delete(selections, at, at+1)
		}
		p.selection(s, selector, selection, result.Findings)
	}
	for _, selection := range selections {
		p.selection(s, report.Selector{Known: true}, selection, result.Findings)
	}
}

func (p *Page) selection(s Subject, selector report.Selector, selection report.Selection, findings []report.Finding) {
	p.section(capital(selection.What), draw.Faint.Of(selection.Field))
	for _, term := range selector.Terms {
		p.Say(draw.Cyan.Of(term), draw.Space(2))
	}
	switch {
	case len(selection.Chosen) > 0 && !p.subnets(s.World.Input.Account, selection.Chosen):
		p.choices(draw.Green.Of("  → "), selection.Chosen, len(selector.Terms) == 0)
	case len(selection.Chosen) > 0:
	case selector.Known:
		p.Add(draw.Red.Of("  → nothing"))
	default:
		p.Add(draw.Faint.Of("  → not known"))
	}
	p.choices(draw.Faint.Of("  - "), selection.PassedOver, true)
	for _, finding := range findings {
		if _, nearest, found := strings.Cut(finding.Message, "Nearest: "); found && strings.HasPrefix(finding.Field, selection.Field) {
			p.Say(draw.Plain.Of(nearest), draw.Yellow.Of("  ≈ nearly "))
		}
	}
}

func (p *Page) choices(mark draw.Span, choices []report.Choice, withReasons bool) {
	for _, choice := range choices {
		name := draw.Plain.Of(strings.TrimSpace(choice.ID + "  " + choice.Name))
		if line := (draw.Line{mark, name, draw.Faint.Of("  " + choice.Detail)}); line.Width() <= p.Width {
			p.Add(line...)
		} else {
			p.Say(draw.Plain.Of(strings.TrimSpace(choice.ID+"  "+choice.Name+"  "+choice.Detail)), mark)
		}
		if withReasons && choice.Why != "" {
			p.Say(draw.Faint.Of(choice.Why), draw.Space(4))
		}
	}
}

type subnet struct {
	id, zone   string
	free, size int
}

// subnets lists choices by zone, with a bar for their free addresses. It reports whether the account has them all as subnets.
func (p *Page) subnets(facts *account.Account, choices []report.Choice) bool {
	var subnets []subnet
	for _, choice := range choices {
		found, ok := subnetOf(facts, choice.ID)
		if !ok {
			return false
		}
		subnets = append(subnets, found)
	}
	slices.SortFunc(subnets, func(a, b subnet) int {
		return cmp.Or(cmp.Compare(a.zone, b.zone), b.free-a.free, cmp.Compare(a.id, b.id))
	})
	var rows [][]draw.Span
	for i, found := range subnets {
		zone := draw.Plain.Of(found.zone)
		if i > 0 && subnets[i-1].zone == found.zone {
			zone = draw.Space(0)
		}
		rows = append(rows, []draw.Span{zone, draw.Plain.Of(found.id)})
	}
	names := draw.Columns(0, rows)
	width := 0
	for _, name := range names {
		width = max(width, name.Width()+2)
	}
	for i, found := range subnets {
		p.Add(slices.Concat(draw.Line{draw.Green.Of("  → ")}, names[i].Fit(width), found.room(min(barWidth, p.Width-width-15)))...)
	}
	return true
}

func subnetOf(facts *account.Account, id string) (subnet, bool) {
	if facts == nil {
		return subnet{}, false
	}
	described, ok := facts.Subnets.Get(id)
	found := subnet{id: id, zone: aws.ToString(described.AvailabilityZone), free: int(aws.ToInt32(described.AvailableIpAddressCount))}
	if block, err := netip.ParsePrefix(aws.ToString(described.CidrBlock)); err == nil && block.Addr().Is4() {
		found.size = 1<<(32-block.Bits()) - reservedAddresses
	}
	return found, ok
}

func (s subnet) room(width int) draw.Line {
	if s.size <= 0 || width < 1 {
		return draw.Line{draw.Plain.Fmt("%d free", s.free)}
	}
	style := draw.Green
	if s.free*10 < s.size || s.free < fewAddresses {
		style = draw.Red
	}
	return append(draw.Bar(style, s.free, s.size, width), draw.Plain.Fmt(" %d free", s.free))
}
