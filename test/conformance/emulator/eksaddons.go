package emulator

import (
	"cmp"
	"encoding/json"
	"strings"
)

// addon is an add-on, which moto lacks.
type addon struct {
	ClusterName   string   `json:"clusterName"`
	Name          string   `json:"addonName"`
	Version       string   `json:"addonVersion"`
	Configuration string   `json:"configurationValues,omitempty"`
	Associations  []string `json:"podIdentityAssociations,omitempty"`
	Status        string   `json:"status"`
	ARN           string   `json:"addonArn"`
	Tags          tags     `json:"tags"`
	CreatedAt     int64    `json:"createdAt"`
	ModifiedAt    int64    `json:"modifiedAt"`
}

type addonInput struct {
	ClusterName, AddonName, AddonVersion string
	ConfigurationValues                  *string
	PodIdentityAssociations              *[]association
}

type addonOutput struct {
	Addon *addon `json:"addon"`
}

// defaultAddonVersion stands for whichever version EKS would choose.
const defaultAddonVersion = "v1.0.0-eksbuild.1"

func (x *exchange) addonsOf(cluster string) []*addon {
	return under(x.state.addons, x.arn("eks", "addon/"+cluster+"/"))
}

func (x *exchange) addonFor(in addonInput) *addon {
	for _, a := range x.addonsOf(in.ClusterName) {
		if a.Name == in.AddonName {
			return a
		}
	}
	return nil
}

// createAddon refuses a second add-on of the same name, as EKS does.
func createAddon(x *exchange, in addonInput) (any, error) {
	if _, err := x.eksCluster(in.ClusterName); err != nil {
		return nil, err
	}
	if x.addonFor(in) != nil {
		return nil, conflict(eksInUse, "Addon already exists.")
	}
	a := &addon{
		ClusterName: in.ClusterName, Name: in.AddonName, Version: defaultAddonVersion, Status: "ACTIVE", CreatedAt: epochNow(),
		ARN: x.arn("eks", "addon/"+in.ClusterName+"/"+in.AddonName+"/"+newUUID()),
	}
	if err := x.configureAddon(a, in); err != nil {
		return nil, err
	}
	a.Tags, x.state.addons[a.ARN] = x.keepTags(a.ARN), a
	return addonOutput{a}, nil
}

// configureAddon gives an add-on what a call names. Its Pod Identity associations are real ones, which the add-on owns.
func (x *exchange) configureAddon(a *addon, in addonInput) error {
	if values := in.ConfigurationValues; values != nil && strings.HasPrefix(*values, "{") && !json.Valid([]byte(*values)) {
		return refusal(eksInvalid, "ConfigurationValue provided in request is not supported: it is not JSON.")
	}
	if in.PodIdentityAssociations != nil {
		x.deleteAssociationsOf(a)
		for _, wanted := range *in.PodIdentityAssociations {
			wanted.ClusterName, wanted.Namespace = a.ClusterName, "kube-system"
			var made associationOutput
			if err := x.do("eks", "CreatePodIdentityAssociation", wanted, &made); err != nil {
				return err
			}
			a.Associations = append(a.Associations, made.Association.ARN)
		}
	}
	a.Version, a.Configuration, a.ModifiedAt = cmp.Or(in.AddonVersion, a.Version), *cmp.Or(in.ConfigurationValues, &a.Configuration), epochNow()
	return nil
}

func (x *exchange) deleteAssociationsOf(a *addon) {
	for _, arn := range a.Associations {
		delete(x.state.associations, arn)
		delete(x.state.tags, arn)
	}
	a.Associations = nil
}

// onAddon describes, updates or deletes an add-on.
func onAddon(x *exchange, in addonInput) (any, error) {
	found := x.addonFor(in)
	switch {
	case found == nil:
		return nil, missing(eksNotFound, "No addon: %s found in cluster: %s", in.AddonName, in.ClusterName)
	case x.op.Name == "UpdateAddon":
		return x.newUpdate("AddonUpdate"), x.configureAddon(found, in)
	case x.op.Name == "DeleteAddon":
		x.deleteAssociationsOf(found)
		delete(x.state.addons, found.ARN)
		delete(x.state.tags, found.ARN)
	}
	return addonOutput{found}, nil
}

func listAddons(x *exchange, in addonInput) (any, error) {
	names := []string{}
	for _, a := range x.addonsOf(in.ClusterName) {
		names = append(names, a.Name)
	}
	return arguments{"addons": names}, nil
}
