package declared

import "leasehold.dev/leasehold/fn/internal/cli/load"

// ReadSimilar reads a tree as Read does, but does not validate again an object that this set has with the same content.
// Validation is most of the cost of reading, and one commit seldom edits more than a few objects.
func (s *Set) ReadSimilar(tree load.Tree) *Set {
	type known struct {
		object *load.Object
		reading
	}
	earlier := make(map[string]known, len(s.Tenants)+len(s.Records))
	for _, t := range s.Tenants {
		earlier[t.Object.String()] = known{object: t.Object, reading: reading{value: t.Declaration}}
	}
	for _, r := range s.Records {
		earlier[r.Object.String()] = known{object: r.Object, reading: reading{kind: r.Kind, value: r.Record}}
	}
	return readWith(tree, s.Input, func(o *load.Object) reading {
		if same, ok := earlier[o.String()]; ok && same.object.Equal(o) {
			return same.reading
		}
		return read(o)
	})
}
