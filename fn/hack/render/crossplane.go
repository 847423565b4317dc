package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/hack/manifests"
	"leasehold.dev/leasehold/fn/internal/pipeline"
)

const functionManifest = `apiVersion: pkg.crossplane.io/v1
kind: Function
metadata:
  name: function-leasehold
  annotations:
    render.crossplane.io/runtime: Development
    render.crossplane.io/runtime-development-target: %q
spec:
  package: function-leasehold
`

// continuation matches the indent that the CLI and the core each put under "crossplane: error: ".
var continuation = regexp.MustCompile(`\n( {19})+`)

// A renderer runs the Crossplane CLI against a function that is already serving.
type renderer struct {
	inputs

	scratch string
	address string
	halves  halves
}

// render prints what Crossplane makes of one object.
func (r renderer) render(ctx context.Context, subject object) error {
	xr, output, err := r.run(ctx, subject)
	if err != nil {
		return err
	}
	if _, err := os.Stdout.Write(output); err != nil {
		return err
	}
	return checkConditions(xr, output)
}

// run returns an object's XR, and what `crossplane render` prints for it.
func (r renderer) run(ctx context.Context, subject object) (xr object, output []byte, err error) {
	if xr, err = r.composite(ctx, subject); err != nil {
		return nil, nil, err
	}
	args, err := r.arguments(xr, observe(xr, r.observed))
	if err != nil {
		return nil, nil, err
	}
	output, err = r.crossplane(ctx, args...)
	return xr, output, err
}

// composite turns a claim into an XR. Its name is fixed, so that output is repeatable and can be fed back.
func (r renderer) composite(ctx context.Context, subject object) (object, error) {
	if subject.GetKind() != v1alpha1.KindTenant {
		return subject.DeepCopy(), nil
	}
	if subject.GetNamespace() == "" {
		return nil, errors.New("metadata.namespace: a claim needs one; set it to its Team's claimNamespace")
	}
	file := filepath.Join(r.scratch, "claim.yaml")
	if err := manifests.Write(file, subject); err != nil {
		return nil, err
	}
	output, err := r.crossplane(ctx, "xr", "generate", file, "--name="+subject.GetNamespace()+"-"+subject.GetName())
	if err != nil {
		return nil, err
	}
	xr, err := firstObject(output)
	if err != nil {
		return nil, err
	}
	keepStatus(xr, subject)
	return xr, nil
}

// arguments writes the files that `crossplane render` reads, and returns its command line.
func (r renderer) arguments(xr object, observed []object) ([]string, error) {
	file := func(name string) string { return filepath.Join(r.scratch, name+".yaml") }
	// Crossplane keeps all its inputs in one store, where a copy in PLATFORM would replace what is being rendered.
	required := slices.DeleteFunc(without(without(r.platform, xr), observed...), func(o object) bool { return o.GetName() == "" })
	halves := r.halves.readBy(xr)
	required = append(without(required, halves...), halves...)
	if err := errors.Join(
		manifests.Write(file("xr"), xr),
		manifests.Write(file("required"), required...),
		manifests.Write(file("observed"), observed...),
		os.WriteFile(file("function"), fmt.Appendf(nil, functionManifest, r.address), 0o644),
	); err != nil {
		return nil, err
	}
	kind, err := pipeline.KindOf(xr.GetKind())
	if err != nil {
		return nil, err
	}
	args := []string{
		"render", file("xr"), filepath.Join("compositions", kind.Composition), file("function"),
		"--crossplane-binary=bin/crossplane-core",
		"--required-resources=" + file("required"),
		"--observed-resources=" + file("observed"),
	}
	// XTenant's XRD would make Crossplane use the v1 layout. With no XRD it uses v2's, and the function applies the defaults.
	if _, v2, _ := unstructured.NestedFieldNoCopy(xr.Object, "spec", "crossplane"); !v2 {
		args = append(args, "--xrd="+filepath.Join("apis", "xrds", kind.XRD.File))
	}
	if r.preview {
		args = append(args, "--context-values=leasehold.dev/preview=true")
	}
	return args, nil
}

func (r renderer) crossplane(ctx context.Context, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, "bin/crossplane", args...)
	cmd.Env = append(os.Environ(), "TMPDIR="+r.scratch) // The files that it leaves when interrupted then go with our scratch folder.
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err == nil {
		return output, nil
	}
	if stderr.Len() == 0 {
		return nil, fmt.Errorf("cannot run the Crossplane CLI: %w", err)
	}
	message := continuation.ReplaceAllString(stderr.String(), "\n")
	if _, refusal, ok := strings.Cut(message, "returned a fatal result: "); ok {
		message = refusal
	}
	return nil, errors.New(strings.TrimSpace(message))
}

func firstObject(stream []byte) (object, error) {
	objects, err := manifests.Parse(stream)
	if err != nil {
		return nil, fmt.Errorf("cannot parse what Crossplane printed: %w", err)
	}
	if len(objects) == 0 {
		return nil, errors.New("cannot find an XR in what Crossplane printed")
	}
	return objects[0], nil
}

// checkConditions returns the failures that Crossplane reports only as conditions. A refused edit of a running
// tenant is only a warning, because the output is its last accepted declaration, as it would be in a cluster.
func checkConditions(xr object, output []byte) error {
	rendered, err := firstObject(output)
	if err != nil {
		return err
	}
	conditions, _, _ := unstructured.NestedSlice(rendered.Object, "status", "conditions")
	for _, c := range conditions {
		condition, _ := c.(map[string]any)
		if condition["status"] != "False" {
			continue
		}
		switch kind := condition["type"]; {
		case kind == "Accepted" && xr.Object["status"] != nil:
			fmt.Fprintf(os.Stderr, "%s is not accepted: %v\n", describe(xr), condition["message"])
		case kind == "Accepted", kind == "Synced":
			return fmt.Errorf("%v", condition["message"])
		}
	}
	return nil
}
