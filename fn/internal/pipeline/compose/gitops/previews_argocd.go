package gitops

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/naming"
	"leasehold.dev/leasehold/fn/internal/core/observed"
	"leasehold.dev/leasehold/fn/internal/core/resource"
)

// cascade makes Argo CD delete what a deleted Application applied. On a project, it makes the project outlast its Applications.
const cascade = "resources-finalizer.argocd.argoproj.io"

var argoRequest = request{number: "{{.number}}", commit: "{{.head_sha}}"}

type applicationSetSpec struct {
	GoTemplate        bool                `json:"goTemplate"`
	GoTemplateOptions []string            `json:"goTemplateOptions"`
	Generators        []generator         `json:"generators"`
	Template          applicationTemplate `json:"template"`
}

type generator struct {
	PullRequest pullRequestGenerator `json:"pullRequest"`
}

type pullRequestGenerator struct {
	GitHub              gitHubRequests `json:"github"`
	RequeueAfterSeconds int            `json:"requeueAfterSeconds"`
}

type gitHubRequests struct {
	API      string   `json:"api,omitempty"`
	Owner    string   `json:"owner"`
	Repo     string   `json:"repo"`
	Labels   []string `json:"labels"`
	TokenRef tokenRef `json:"tokenRef"`
}

type tokenRef struct {
	SecretName string `json:"secretName"`
	Key        string `json:"key"`
}

type applicationTemplate struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     applicationSpec   `json:"spec"`
}

// applicationSet composes the ApplicationSet that gives each labelled request an Application like any other app's.
func applicationSet(t *model.Tenant, p *model.Previews, spec applicationSpec) resource.Resource {
	requests := gitHubRequests{Owner: p.Owner, Repo: p.Repo, Labels: []string{p.App.Previews.Label}, TokenRef: tokenRef{SecretName: p.SecretName, Key: "token"}}
	if p.Host != "github.com" {
		requests.API = "https://" + p.Host + "/api/v3/"
	}
	spec.Source.TargetRevision, spec.Source.Kustomize = argoRequest.commit, new(overlayFor(p, argoRequest))
	// An Application's name can become a label's value, so this leaves room for the suffix within 63 characters.
	home, name := t.Cluster.GitOps.Namespace, naming.Unique(49, t.Namespace, p.App.Name)
	return resource.Resource{
		Key: appKey(p.App, "application-set/"+home),
		Object: &resource.Custom[applicationSetSpec]{
			TypeMeta: resource.Type(argoAPI, "ApplicationSet"),
			Metadata: metav1.ObjectMeta{Name: name, Namespace: home, Labels: labelsOf(t)},
			Spec: applicationSetSpec{
				GoTemplate:        true,
				GoTemplateOptions: []string{"missingkey=error"},
				Generators:        []generator{{PullRequest: pullRequestGenerator{GitHub: requests, RequeueAfterSeconds: 60}}},
				Template: applicationTemplate{
					Metadata: metav1.ObjectMeta{Name: name + model.PreviewSuffix(argoRequest.number), Labels: labelsOf(t), Finalizers: []string{cascade}},
					Spec:     spec,
				},
			},
		},
		Readiness: resource.WhenGenerated,
	}
}

// projectFinalizers keeps a project that has ever had previews until its Applications have gone, since Argo CD cannot delete
// a preview without it. Leasehold does not see those Applications, so it cannot tell when the finalizer is no longer needed.
func projectFinalizers(t *model.Tenant, project *observed.Resource) []string {
	has := observed.As[struct {
		Finalizers []string `json:"finalizers"`
	}](asAsked(project), "metadata").Finalizers
	if slices.ContainsFunc(t.Apps, model.HasPreviews) || slices.Contains(has, cascade) {
		return []string{cascade}
	}
	return nil
}
