package admit

import (
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/problem"
)

// sharedLevels lists the levels at which some kind of store can be shared.
var sharedLevels = []v1alpha1.Level{v1alpha1.Read, v1alpha1.ReadWrite, v1alpha1.Send}

// checkSharedLevel refuses a level that is not among the choices. The subject says what it would be a level of.
func checkSharedLevel[S ~string](level S, choices []S, subject, field string, found *problem.List) {
	if level != "" && !slices.Contains(choices, level) {
		found.Add(field+".level", "%.80q is not a level of %s; use %s%s", level, subject, problem.Or(choices), problem.DidYouMean(level, choices))
	}
}

// withoutRewordedLevels drops the schema's problem with each level that a later check has refused too. The schema
// has one list of levels for all uses, so it would offer owner, which cannot be shared.
func withoutRewordedLevels(fromSchema, later problem.List) problem.List {
	return slices.DeleteFunc(fromSchema, func(first problem.Problem) bool {
		return strings.HasSuffix(first.Field, ".level") && slices.ContainsFunc(later, func(p problem.Problem) bool { return p.Field == first.Field })
	})
}
