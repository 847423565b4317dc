package datastore

import (
	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/charge"
	"leasehold.dev/leasehold/fn/internal/core/compliance"
)

// sizeUnknown is the size of a retained store whose charges follow from options that no status keeps.
const sizeUnknown = "its size is not known"

// Cost returns what AWS bills for a store, with its copies in a backup vault.
func Cost(d *v1alpha1.Datastore, controls compliance.Requirements) charge.Bill {
	kind := Of(d)
	bill := kind.cost(d, controls)
	if kind.BackedUp && controls.BackupVault {
		bill.Charges = append(bill.Charges, charge.ByUsage("backup.storage", "the backup vault", charge.PerGBMonth))
	}
	return bill
}

// Recorded returns as much of a store's entry as its record in a status tells, which is enough for Cost.
func Recorded(r v1alpha1.DatastoreRecord) *v1alpha1.Datastore {
	d := &v1alpha1.Datastore{Name: r.Name, Kind: r.Kind, CreatedAs: r.CreatedAs}
	if mode := r.Fixed["mode"]; mode != "" {
		d.Cache = &v1alpha1.CacheOptions{Mode: v1alpha1.CacheMode(mode)}
	}
	if r.Kind == v1alpha1.Queue {
		d.Queue = &v1alpha1.QueueOptions{FIFO: r.Fixed["fifo"] == "true"}
	}
	if r.Kind == v1alpha1.Topic {
		d.Topic = &v1alpha1.TopicOptions{FIFO: r.Fixed["fifo"] == "true"}
	}
	return d
}
