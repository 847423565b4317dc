package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestACommentListsANewGroupOfDevelopersAsAccess(t *testing.T) {
	propose(t, nil, []edit{alpha("spec:\n", "spec:\n  developers: {group: everyone}\n")})
	file := filepath.Join(t.TempDir(), "plan.md")
	run(t, "plan", "--base", "main", "--comment", file, ".").expect(t, "", exitOK)
	written, err := os.ReadFile(file)
	if err != nil || !strings.Contains(string(written), "### Access\n\n- changed: alpha/shop: developers:") {
		t.Errorf("want the group under Access, got %q (%v)", written, err)
	}
}

func TestACommentNeedsAFile(t *testing.T) {
	propose(t, nil, nil)
	run(t, "plan", "--base", "main", "--comment", "-", ".").expect(t, "It would otherwise write a file called -.", exitUsage, "give a file")
}
