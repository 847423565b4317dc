package check

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"leasehold.dev/leasehold/fn/internal/cli/declared"
	"leasehold.dev/leasehold/fn/internal/cli/load"
	"leasehold.dev/leasehold/fn/internal/cli/parallel"
	"leasehold.dev/leasehold/fn/internal/core/problem"
	"leasehold.dev/leasehold/fn/internal/pipeline/admit/schema"
)

// These limits keep every request within the function's largest message and its memory.
const (
	// mostTotalSize limits what one request carries: every TenantCluster and TenantProfile, and one Team.
	mostTotalSize  = 6 << 20
	mostRecordSize = 1 << 20
)

// These are allowances for what a record gains once it is applied.
const (
	// storedSize is for any record's metadata and status.
	storedSize = 3 << 10
	// clusterSize is for a cluster's references to its resources, and for the role and access entry that a Team has there.
	clusterSize = 9 << 10
	// createdResources is the most that a created cluster has besides, with three zones and 16 administrators.
	createdResources = 130
	// referenceSize is for the reference to each of those, and of a tool's resources.
	referenceSize = 256
)

// recordSize returns what a record adds to a request. It is the same for a file and for its export from a cluster.
func recordSize(r *declared.Record) int {
	var reportedElsewhere problem.List
	meta := readMetadata(r.Object, &reportedElsewhere)
	delete(meta.Annotations, corev1.LastAppliedConfigAnnotation)
	size := storedSize + schema.Size([]any{meta.Labels, meta.Annotations, r.DeclaredSpec()})
	if r.Cluster == nil {
		return size
	}
	for _, tool := range r.Cluster.Spec.Tools {
		const roleAndAssociation = 2
		size += referenceSize * (roleAndAssociation + len(tool.PolicyARNs))
	}
	if r.Cluster.Spec.Create != nil {
		size += referenceSize * createdResources
	}
	return size + clusterSize
}

// oversized returns a problem for each record that is too large, and one on the largest if they are too large together.
func oversized(records []*declared.Record) []load.Problem {
	var problems []load.Problem
	var shared, largestTeam, largest int
	sizes := parallel.Map(records, recordSize)
	for i, r := range records {
		if sizes[i] > mostRecordSize {
			problems = append(problems, r.Object.Problem("spec", fmt.Sprintf(
				"has a size of %d KiB, and one record may have %d; shorten its longest lists", inKiB(sizes[i]), inKiB(mostRecordSize))))
		}
		if r.Team != nil {
			largestTeam = max(largestTeam, sizes[i])
		} else {
			shared += sizes[i]
		}
		if sizes[i] > sizes[largest] {
			largest = i
		}
	}
	if total := shared + largestTeam; total > mostTotalSize {
		problems = append(problems, records[largest].Object.Problem("spec", fmt.Sprintf(
			"is the largest record, at %d KiB, in a set that could stop every tenant: all TenantClusters and TenantProfiles and the largest Team "+
				"have a size of %d KiB, and may have %d; add fewer records, or shorten the profiles", inKiB(sizes[largest]), inKiB(total), inKiB(mostTotalSize))))
	}
	return problems
}

// inKiB returns a size in KiB, rounded up.
func inKiB(size int) int { return (size + 1023) >> 10 }
