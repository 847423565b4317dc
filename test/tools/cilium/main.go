// Command cilium gives network policies to Cilium's own parser and policy engine. It reads a request as JSON from
// standard input, and writes the response as JSON to standard output. It has no datapath, and sends no packet.
//
// It is a module of its own, so that nothing else depends on Cilium.
package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
)

type request struct {
	// Policies are NetworkPolicies and CiliumNetworkPolicies.
	Policies  []json.RawMessage   `json:"policies"`
	Endpoints map[string]endpoint `json:"endpoints"`
	Flows     []flow              `json:"flows"`
}

// A flow is the start of a connection between two of the request's endpoints.
type flow struct {
	From     string `json:"from"`
	To       string `json:"to"`
	Protocol string `json:"protocol"`
	Port     uint16 `json:"port"`
}

type response struct {
	// Refusals holds, for each policy, the error of the parser or of the engine, or "" if there is none. A policy that is
	// refused has no effect on the verdicts.
	Refusals []string `json:"refusals"`
	// Verdicts holds the verdict on each flow.
	Verdicts []verdict `json:"verdicts"`
}

type verdict struct {
	Allowed bool `json:"allowed"`
	// Proxied means that the flow goes through Cilium's proxy, which applies HTTP and DNS rules. Those are not judged here.
	Proxied bool `json:"proxied"`
}

func main() {
	if err := run(os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(in io.Reader, out io.Writer) error {
	var req request
	decoder := json.NewDecoder(in)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&req); err != nil {
		return fmt.Errorf("cannot read the request: %w", err)
	}
	configure()
	resp := response{Refusals: make([]string, len(req.Policies)), Verdicts: make([]verdict, len(req.Flows))}
	var accepted []parsed
	for i, raw := range req.Policies {
		policy, err := parse(raw)
		if err == nil {
			err = tryOut(policy)
		}
		if err != nil {
			resp.Refusals[i] = err.Error()
			continue
		}
		accepted = append(accepted, policy)
	}
	if len(req.Flows) > 0 {
		e, err := newEngine(accepted, req.Endpoints)
		if err != nil {
			return err
		}
		for i, f := range req.Flows {
			if resp.Verdicts[i], err = e.judge(f); err != nil {
				return fmt.Errorf("cannot judge the flow from %q to %q: %w", f.From, f.To, err)
			}
		}
	}
	return json.NewEncoder(out).Encode(resp)
}
