package emulator

import (
	"net/url"
	"strings"

	"leasehold.dev/leasehold/test/conformance/emulator/wire"
)

func iamHandlers() handlers {
	return handlers{"GetPolicyVersion": mend(encodePolicy, "PolicyVersion")}
}

// encodePolicy percent-encodes a managed policy, as IAM does. The provider decodes what it gets, and would read each plus sign of moto's plain text as a space.
func encodePolicy(_ *exchange, seen struct{ Document string }, object wire.Document) error {
	object["Document"] = strings.ReplaceAll(url.QueryEscape(seen.Document), "+", "%20")
	return nil
}
