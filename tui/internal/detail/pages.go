package detail

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/inventory"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/draw"
)

// absent words the lack of something that may only be late.
func (s Subject) absent(words string) string {
	if s.World.Awaited != "" {
		return "Waiting for " + s.World.Awaited + "…"
	}
	return words
}

// Related draws the objects above and below this one.
func (p *Page) Related(s Subject) {
	if len(s.Related) == 0 {
		p.Say(draw.Faint.Of(s.absent("No object that was read refers to this one.")))
	}
	for _, tree := range s.Related {
		p.Blank()
		p.relation(" ", " ", tree)
	}
}

func (p *Page) relation(own, below string, relation report.Relation) {
	look, name := draw.LookOf(relation.Health, ""), draw.Plain.Of(relation.Kind+"/"+relation.Name)
	if relation.Self {
		name = draw.Bold.Of(relation.Kind + "/" + relation.Name + " (this)")
	} else if !relation.Found {
		name = draw.Faint.Of(relation.Kind + "/" + relation.Name)
	}
	p.Add(draw.Faint.Of(own), look.Marked(), name, draw.Faint.Of("  "+relation.Remark()))
	if relation.Found && !relation.Self {
		p.link(refOf(relation))
	}
	for i, child := range relation.Children {
		branch, trunk := draw.Branches(i == len(relation.Children)-1)
		p.relation(below+branch, below+trunk, child)
	}
}

// Events lists the newest first.
func (p *Page) Events(s Subject) {
	if len(s.Events) == 0 && s.EventsKnown && slices.Contains(inventory.Kinds(), s.StoredKind()) {
		p.Say(draw.Faint.Of("No events."))
	} else if len(s.Events) == 0 {
		p.Say(draw.Faint.Of(s.absent("The events of this object were not read.")))
	}
	for _, event := range slices.Backward(s.Events) {
		line := draw.Line{draw.Faint.Of("· "), draw.Bold.Of(event.Reason), draw.Faint.Fmt("  %s ago, %s, from %s", event.Age, report.Count(int(event.Count), "time"), event.From)}
		if event.Type == corev1.EventTypeWarning {
			line[0] = draw.Yellow.Of("! ")
		}
		p.Add(line...)
		p.Say(draw.Plain.Of(event.Message), draw.Space(2))
	}
}

// YAML spells the object, without the bookkeeping that buries the rest, and without a Secret's values.
func (s Subject) YAML() string {
	object := s.Object.DeepCopy()
	object.SetManagedFields(nil)
	unstructured.RemoveNestedField(object.Object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
	remark := ""
	if s.Kind == "Secret" {
		delete(object.Object, "data")
		delete(object.Object, "stringData")
		remark = "# A Secret's values are not shown.\n"
	}
	content, err := yaml.Marshal(object.Object)
	if err != nil {
		return "# " + err.Error()
	}
	return remark + string(content)
}

// YAML lists the object.
func (p *Page) YAML(s Subject) {
	p.Lines = append(p.Lines, draw.Listing(s.YAML(), p.Width)...)
}

// Rendered lists what would boot, or be applied.
func (p *Page) Rendered(s Subject) {
	if len(s.Documents) == 0 && s.NoDocuments == "" {
		p.Say(draw.Faint.Of(s.absent("Rendering…")))
	} else if len(s.Documents) == 0 {
		p.Say(draw.Faint.Of(capital(s.NoDocuments)))
	}
	for _, document := range s.Documents {
		p.Blank()
		p.Add(draw.Rule(draw.Line{draw.Bold.Of(document.Title)}, nil, p.Width)...)
		for _, note := range document.Notes {
			p.Say(draw.Faint.Of(note))
		}
		p.Lines = append(p.Lines, draw.Listing(document.Content, p.Width)...)
	}
}
