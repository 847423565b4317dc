package ciliumcrd_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"leasehold.dev/leasehold/test/testenv"
	"leasehold.dev/leasehold/test/upstream/ciliumcrd"
)

func TestTheCRDIsOfTheParsersRelease(t *testing.T) {
	text, err := os.ReadFile(filepath.Join(testenv.Root(t), "test", "tools", "cilium", "go.mod"))
	if err != nil {
		t.Fatal(err)
	}
	if want := ciliumcrd.Module + " " + ciliumcrd.Version + "\n"; !strings.Contains(string(text), want) {
		t.Errorf("test/tools/cilium/go.mod does not require %s; give both the same version", strings.TrimSpace(want))
	}
}
