package aws

// Role is an IAM role.
type Role struct {
	Path                string `json:"path"`
	AssumeRolePolicy    string `json:"assumeRolePolicy"`
	PermissionsBoundary string `json:"permissionsBoundary,omitempty"`
	Tags                Tags   `json:"tags,omitempty"`
	// ForceDetachPolicies makes the provider remove the role's policies before it deletes the role.
	ForceDetachPolicies bool `json:"forceDetachPolicies,omitempty"`
}

// Kind implements Parameters.
func (Role) Kind() Kind { return Kind{Service: "iam", Name: "Role"} }

// RolePolicy is a role's inline policy.
type RolePolicy struct {
	Role   string `json:"role"`
	Policy string `json:"policy"`
}

// Kind implements Parameters.
func (RolePolicy) Kind() Kind { return Kind{Service: "iam", Name: "RolePolicy"} }

// RolePolicyAttachment attaches a managed policy.
type RolePolicyAttachment struct {
	Role      string `json:"role"`
	PolicyARN string `json:"policyArn"`
}

// Kind implements Parameters.
func (RolePolicyAttachment) Kind() Kind { return Kind{Service: "iam", Name: "RolePolicyAttachment"} }

// OpenIDConnectProvider lets IAM trust a cluster's tokens.
type OpenIDConnectProvider struct {
	URL          string   `json:"url"`
	ClientIDList []string `json:"clientIdList"`
	Tags         Tags     `json:"tags,omitempty"`
}

// Kind implements Parameters.
func (OpenIDConnectProvider) Kind() Kind { return Kind{Service: "iam", Name: "OpenIDConnectProvider"} }
