package pipeline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/observed"
	"leasehold.dev/leasehold/fn/internal/core/problem"
	"leasehold.dev/leasehold/fn/internal/core/resource"
	"leasehold.dev/leasehold/fn/internal/pipeline/admit"
	"leasehold.dev/leasehold/fn/internal/pipeline/compose/cluster"
	"leasehold.dev/leasehold/fn/internal/pipeline/compose/eks"
	"leasehold.dev/leasehold/fn/internal/pipeline/report"
)

// runCreated works out a created cluster, around what every record composes. A problem that depends on the cluster's state does not stop the rest.
func runCreated(r *Request, c model.Cluster, connection string, f *resource.Factory, composed *cluster.Composed, status *v1alpha1.TenantClusterStatus) Outcome {
	contents, err := composed.Contents(f, c)
	if err != nil {
		return InternalError(err)
	}
	version, problems := admit.VersionToAsk(c, r.Observed)
	creation := eks.Compose(f, eks.Request{
		Cluster: c, Version: version, RecordUID: r.recordUID(), Connection: connection,
		StoreGroupIDs: r.occupancy.storeGroupIDs, Contents: contents, Preview: r.Preview,
	})
	for _, step := range creation.Steps {
		cluster.AwaitCRDs(r.missingCRDs, step.Resources)
	}
	var removal *eks.Removal
	obstacle := creation.Obstacle()
	if creation.Armed && obstacle != "" {
		creation.Notices = append(creation.Notices, obstacle)
	}
	if c.Decommissioning() {
		creation.Freeze()
		// A preview has no history, so it cannot tell whether the cluster was armed.
		if problems = admit.TeardownProblems(creation.Armed || r.Preview, r.occupancy.tenants); len(problems) == 0 && obstacle == "" {
			removal = new(creation.TearDown(len(r.occupancy.leaving) > 0))
		}
	}
	var current *eks.Step
	if removal == nil {
		current = creation.Build()
	}

	out := Outcome{Problems: problems, Conditions: []report.Condition{report.Accepted(problems)}, CompositeStatus: status}
	view, err := out.emit(c, f, r.Preview, creation.Resources())
	if err != nil {
		return InternalError(err)
	}
	last := observed.As[v1alpha1.CreationStatus](r.Composite, "status", "creation")
	status.Creation = &v1alpha1.CreationStatus{
		Phase: v1alpha1.ClusterReady, Armed: creation.Armed && obstacle == "", Endpoint: creation.Endpoint, NodeRoleARN: creation.NodeRoleARN,
		ProviderConfig: connection, VPC: cmp.Or(creation.VPC, last.VPC), StoreSecurityGroupIDs: creation.StoreGroups(),
	}
	switch {
	case removal != nil:
		if len(r.occupancy.leaving) > 0 {
			// What is still being deleted belongs to the step that dropped it.
			removal.Step = cmp.Or(last.Step, removal.Step)
		}
		out.Settling = describeRemoval(status, *removal, r.occupancy.leaving, view)
	case current != nil:
		describeStep(status, c, creation, current, view)
	case c.Decommissioning() && len(problems) == 0:
		status.Creation.Step, status.Message, out.Settling = eks.StepChecks, obstacle, true
	default:
		out.Ready = len(problems) == 0
		status.Message = strings.Join(slices.DeleteFunc(append(creation.Notices, composed.Notice), func(notice string) bool { return notice == "" }), "; ")
	}
	if creation.Upgrading != "" && removal == nil && (current == nil || current.Name == creation.Upgrading) {
		status.Creation.Phase, status.Creation.Step = v1alpha1.ClusterUpgrading, creation.Upgrading
	}
	return out
}

func (r *Request) recordUID() string {
	if r.Preview {
		return ""
	}
	return observed.As[struct {
		UID string `json:"uid"`
	}](r.Composite, "metadata").UID
}

// describeStep reports the step that is not ready.
func describeStep(status *v1alpha1.TenantClusterStatus, c model.Cluster, creation *eks.Creation, step *eks.Step, view report.View) {
	status.Creation.Phase, status.Creation.Step = v1alpha1.ClusterProvisioning, step.Name
	status.Message = "step " + step.Name + ": " + view.Progress(step.Resources).Message()
	switch {
	case step.Name == eks.StepCluster && creation.Upgrading != "":
		status.Message += "; EKS upgrades only once every node group has the cluster's version, tenants' too"
	case step.Name == eks.StepPolicies && len(c.Create.PublicAccessCIDRs) > 0:
		status.Message += "; the hub must be in create.publicAccessCIDRs, and provider-kubernetes' role in create.adminARNs"
	case len(c.Create.PublicAccessCIDRs) == 0 && step.Name != eks.StepAddons && step.Name != eks.StepGitOps:
		status.Message += "; " + admit.PrivateAPI
	}
}

// describeRemoval reports a teardown, and whether it has more to do by itself.
func describeRemoval(status *v1alpha1.TenantClusterStatus, removal eks.Removal, leaving []*observed.Resource, view report.View) (underWay bool) {
	var names, failures []string
	for _, seen := range leaving {
		names = append(names, seen.Metadata.Name)
		if failure := seen.Failure(); failure != "" {
			failures = append(failures, seen.Metadata.Name+": "+report.Steady(failure))
		}
	}
	creation := status.Creation
	creation.Phase, creation.Step = v1alpha1.ClusterTearingDown, removal.Step
	switch {
	case len(failures) > 0:
		status.Message = problem.FirstFew(failures, "; ") + "; delete in AWS whatever still uses it, such as a load balancer, and the teardown goes on"
	case len(leaving) > 0:
		status.Message = "waiting for AWS to delete " + problem.FirstFew(names, ", ")
	case len(removal.Awaited) > 0:
		status.Message = view.Progress(removal.Awaited).Message()
	case len(removal.KeptFor) > 0:
		creation.Phase = v1alpha1.ClusterDecommissioned
		status.Message = fmt.Sprintf("the cluster is gone; its VPC stays while the security groups of retained stores are in it (%s), "+
			"and goes once you have deleted those stores and groups in AWS", problem.FirstFew(removal.KeptFor, ", "))
	case removal.Step == "":
		creation.Phase, creation.VPC = v1alpha1.ClusterDecommissioned, nil
		status.Message = "the cluster is gone, and only its log group stays; the record can be deleted"
	default:
		status.Message = "removing step " + removal.Step
	}
	return creation.Phase != v1alpha1.ClusterDecommissioned
}
