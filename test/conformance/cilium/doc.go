// Package cilium has Cilium's own CRD, parser and policy engine judge tenants' network policies, and the checks of
// profiles' policies. It sends no packet. Its tests need the build tag conformance.
package cilium
