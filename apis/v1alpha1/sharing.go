package v1alpha1

// Grant lets another tenant reach some ports, or one store. It has no effect until that tenant lists it in its uses.
// +kubebuilder:validation:XValidation:rule="has(self.ports) != has(self.datastore)",message="an entry shares one thing; set either ports or datastore"
type Grant struct {
	// Team is the other tenant's team. Unless it is this tenant's own, the Team's sharesWith must list it.
	Team Name `json:"team"`

	// Tenant is the other tenant's name.
	Tenant DNSLabel `json:"tenant"`

	// Ports are the TCP ports of this tenant's pods that the other tenant's pods may reach. They are not a Service's
	// ports. Set either ports or datastore.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:Minimum=1
	// +kubebuilder:validation:items:Maximum=65535
	// +listType=set
	Ports []int32 `json:"ports,omitempty"`

	// Datastore is the name of one of this tenant's keyValue, objectStore, queue or topic entries.
	Datastore Name `json:"datastore,omitempty"`

	// Level is the most that the other tenant may do with the store: read, readwrite or send. Reading a queue consumes
	// its messages, and reading a topic is having it as a queue's source. Defaults to read.
	Level Level `json:"level,omitempty"`

	// Prefix limits a grant of an objectStore to the keys that start with it, such as public/. Defaults to the whole
	// bucket.
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9!_.()=@+-][A-Za-z0-9!_.()=@+/-]*$`
	// +kubebuilder:title="letters, digits and !_.()=@+-/, with no slash first and no wildcard"
	Prefix string `json:"prefix,omitempty"`
}

// Use asks for some ports, or one store, of another tenant. It has no effect until that tenant lists it in its grants.
// +kubebuilder:validation:XValidation:rule="has(self.ports) != has(self.datastore)",message="an entry uses one thing; set either ports or datastore"
type Use struct {
	// Name starts the names of its bindings. A workload's access, or a queue's sources, call a used store by it.
	Name Name `json:"name"`

	// Team is the other tenant's team. Unless it is this tenant's own, the Team's sharesWith must list it.
	Team Name `json:"team"`

	// Tenant is the other tenant's name.
	Tenant DNSLabel `json:"tenant"`

	// Ports are the TCP ports of the other tenant's pods that this tenant's pods reach. Every workload is then given
	// that tenant's namespace as <NAME>_NAMESPACE. Set either ports or datastore.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:Minimum=1
	// +kubebuilder:validation:items:Maximum=65535
	// +listType=set
	Ports []int32 `json:"ports,omitempty"`

	// Datastore is the name that the other tenant has for the store.
	Datastore Name `json:"datastore,omitempty"`
}

// ShareStatus is the state of one entry of grants or uses.
type ShareStatus struct {
	// Name is the name of a uses entry.
	Name string `json:"name,omitempty"`

	// Team is the other tenant's team.
	Team string `json:"team"`

	// Tenant is the other tenant's name.
	Tenant string `json:"tenant"`

	// Datastore is the owner's name for the store.
	Datastore string `json:"datastore,omitempty"`

	// Ports are those of the entry's ports that both tenants declare.
	Ports []int32 `json:"ports,omitempty"`

	// Phase is Pending while the other half is missing, and Failed if the two halves cannot be joined.
	Phase Phase `json:"phase"`

	// Message says what the entry waits for, why it has failed, or what it gets less of than it asks.
	Message string `json:"message,omitempty"`
}
