package cli

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"leasehold.dev/leasehold/fn/internal/cli/clitest"
)

// workflowScript returns the script of a step of the example workflow.
func workflowScript(t *testing.T, id string) string {
	t.Helper()
	type step struct{ ID, Run string }
	var workflow struct {
		Jobs map[string]struct{ Steps []step }
	}
	text, err := os.ReadFile("../../../examples/ci/pull-request.yaml")
	if err == nil {
		err = yaml.Unmarshal(text, &workflow)
	}
	steps := workflow.Jobs["plan"].Steps
	i := slices.IndexFunc(steps, func(s step) bool { return s.ID == id })
	if err != nil || i < 0 {
		t.Fatalf("cannot find the step %s: %v", id, err)
	}
	return steps[i].Run
}

func TestTheExampleWorkflowKeepsALabelForItsCommitOnly(t *testing.T) {
	const labelled = "Pull request 7: labeled allow-data-loss"
	// A shell function stands in for gh, and prints the names of the commit's runs.
	script := "gh() { echo \"$RUNS\"; }\n" + workflowScript(t, "accepted")
	cases := map[string]struct{ labels, added, runs, want string }{
		"Added":              {labels: `["allow-data-loss"]`, added: "allow-data-loss", want: "true"},
		"LaterLabel":         {labels: `["allow-data-loss", "docs"]`, added: "docs", runs: "Pull request 7: labeled docs\n" + labelled, want: "true"},
		"LaterPush":          {labels: `["allow-data-loss"]`, runs: "Pull request 7: synchronize code", want: "false"},
		"LabelAfterAPush":    {labels: `["allow-data-loss", "docs"]`, added: "docs", runs: "Pull request 7: labeled docs", want: "false"},
		"TakenOff":           {labels: `[]`, runs: labelled, want: "false"},
		"AnotherPullRequest": {labels: `["allow-data-loss"]`, runs: "Pull request 8: labeled allow-data-loss", want: "false"},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			output := filepath.Join(t.TempDir(), "output")
			cmd := exec.CommandContext(t.Context(), "bash", "-eo", "pipefail", "-c", script)
			cmd.Env = append(os.Environ(), "GITHUB_OUTPUT="+output, "NUMBER=7", "LABELS="+tc.labels, "ADDED="+tc.added, "RUNS="+tc.runs)
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, out)
			}
			got, err := os.ReadFile(output)
			if want := "allow-data-loss=" + tc.want + "\nallow-incomplete=false\n"; err != nil || string(got) != want {
				t.Errorf("want %q, got %q (%v)", want, got, err)
			}
		})
	}
}

// fakeGH stands in for gh. It answers the two questions from its environment, and prints each write with its body.
const fakeGH = `gh() {
  case "$*" in
    "api repos/o/r/pulls/7 "*) echo "$NEWEST" ;;
    "api --paginate repos/o/r/issues/7/comments?"*) [[ $COMMENTS != down ]] && echo "$COMMENTS" ;;
    "api --silent --method "*" --field body=@"*) echo "$4 $5"; cat "${7#body=@}" ;;
    *) return 1 ;;
  esac
}
`

func TestTheExampleWorkflowKeepsOneComment(t *testing.T) {
	const (
		marker = "<!-- leasehold plan -->"
		others = "1 mallory " + marker + "\n2 github-actions[bot] Coverage\n"
		ours   = others + "3 github-actions[bot] " + marker + "\r\n"
		quiet  = "## Plan: no changes\n"
		warned = "## Plan: no changes, 1 warning\n\n### Warnings\n\n- **warning:** an old one\n"
		noted  = quiet + "\n### Notes\n\n- note: a claim has moved\n"
		post   = "POST repos/o/r/issues/7/comments\n" + marker + "\n"
		patch  = "PATCH repos/o/r/issues/comments/3\n" + marker + "\n"
	)
	script := fakeGH + workflowScript(t, "comment")
	propose(t, nil, []edit{removeJobs, demoWith("datastores: [{name: files, kind: objectStore}, {name: log, kind: stream}]")})
	file := filepath.Join(t.TempDir(), "plan.md")
	run(t, "plan", "--base", "main", "--comment", file, ".").expect(t, "A plan that fails still writes its comment.", exitDataAtRisk)
	written, err := os.ReadFile(file)
	if err != nil || !strings.Contains(string(written), "### Data at risk") || !strings.Contains(string(written), "547.50") {
		t.Fatalf("want a comment with the risk and the cost, got %q (%v)", written, err)
	}
	plan := string(written) + "$(exit 1) `exit 1` %s \\n \"'\n"
	cases := map[string]struct {
		plan, comments, newest, want string
		fails                        bool
	}{
		"First":           {plan: plan, comments: others, want: post + plan + "\nFor commit abc. [The run](https://git.example/o/r/actions/runs/9)"},
		"Later":           {plan: plan, comments: ours, want: patch + plan},
		"NothingToSay":    {plan: quiet, comments: others},
		"OnlyWarnings":    {plan: warned, comments: others},
		"OnlyNotes":       {plan: noted, comments: others, want: post + noted},
		"NoLongerChanges": {plan: quiet, comments: ours, want: patch + quiet},
		"NoPlan":          {comments: ours, want: patch + "## Plan: failed"},
		"OlderCommit":     {plan: plan, comments: ours, newest: "def", want: "The pull request has a newer commit"},
		"CannotList":      {plan: plan, comments: "down", fails: true},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			cmd := exec.CommandContext(t.Context(), "bash", "-eo", "pipefail", "-c", script)
			cmd.Env = append(os.Environ(), "RUNNER_TEMP="+clitest.Folder(t, clitest.Files{"plan.md": tc.plan}), "GITHUB_REPOSITORY=o/r", "GITHUB_SERVER_URL=https://git.example",
				"GITHUB_RUN_ID=9", "NUMBER=7", "COMMIT=abc", "AUTHOR=github-actions[bot]", "MARKER="+marker, "NEWEST="+cmp.Or(tc.newest, "abc"), "COMMENTS="+tc.comments)
			out, err := cmd.CombinedOutput()
			if got := string(out); (err != nil) != tc.fails || !strings.HasPrefix(got, tc.want) || (tc.want == "") != (got == "") || strings.Count(got, marker) > 1 {
				t.Errorf("want %q, got %q (%v)", tc.want, got, err)
			}
		})
	}
}
