package model

// TemplateSet holds some of a model's templates.
type TemplateSet []uint64

// NewTemplateSet returns an empty set.
func (m *Model) NewTemplateSet() TemplateSet { return newTemplateSet(len(m.Templates)) }

func newTemplateSet(templates int) TemplateSet { return make(TemplateSet, (templates+63)/64) }

// Add adds a template.
func (s TemplateSet) Add(id TemplateID) { s[id>>6] |= 1 << (id & 63) }

// Has reports whether a template is in the set.
func (s TemplateSet) Has(id TemplateID) bool { return s[id>>6]&(1<<(id&63)) != 0 }

// AddAll adds the templates of another set.
func (s TemplateSet) AddAll(other TemplateSet) {
	for i, word := range other {
		s[i] |= word
	}
}

// Meets reports whether two sets have a template in common.
func (s TemplateSet) Meets(other TemplateSet) bool {
	for i, word := range other {
		if s[i]&word != 0 {
			return true
		}
	}
	return false
}
