//go:build conformance

package node

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestEachKindOfChangeToTheMachineIsFound(t *testing.T) {
	folder := t.TempDir()
	in := func(name string) string { return filepath.Join(folder, name) }
	write := func(name, text string) error { return os.WriteFile(in(name), []byte(text), 0o600) }
	if err := errors.Join(os.Mkdir(in("cgroup"), 0o700), write("gone", "0"), write("same", "0"), write("sysctl", "0")); err != nil {
		t.Fatal(err)
	}
	before := readPaths([]string{in("*")})
	if err := errors.Join(write("cgroup/pod", ""), os.Remove(in("gone")), write("new", ""), write("sysctl", "1")); err != nil {
		t.Fatal(err)
	}
	changes, want := before.changesTo(readPaths([]string{in("*")})), []string{"cgroup held", "gone has gone", "new is new", "sysctl held"}
	if len(changes) != len(want) {
		t.Fatalf("The changes are %q, want %q.", changes, want)
	}
	for i, change := range changes {
		if !strings.HasPrefix(change, in(want[i])) {
			t.Errorf("A change is %q, want %q.", change, want[i])
		}
	}
}
