package cli

import "leasehold.dev/leasehold/fn/internal/cli/declared"

// pickCluster returns the TenantCluster with a name or alias, and its hub's set. That hub's files only have to be readable.
func pickCluster(s Streams, sets []*declared.Set, name string) (*declared.Set, *declared.Record, error) {
	set, err := hubWith(sets, (*declared.Set).Cluster, name)
	if err != nil {
		return nil, nil, err
	}
	if err := s.reportFiles(set); err != nil {
		return nil, nil, err
	}
	record, err := set.Cluster(name)
	return set, record, err
}

// reportFiles refuses a set whose files have problems, and otherwise prints their warnings.
func (s Streams) reportFiles(set *declared.Set) error {
	if len(set.FileProblems) > 0 {
		return s.refuse(set.FileProblems)
	}
	return s.warn(set.FileWarnings)
}
