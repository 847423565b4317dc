//go:build bench

package bench

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"leasehold.dev/leasehold/test/testenv"
)

// A run is the time and memory that one command took.
type run struct {
	wall, cpu time.Duration
	peak      int
	output    string
}

// These are the fleet that the CLI's memory is measured with, and its limits in bytes.
const largeFleet, maxCheckMemory, maxPlanMemory = 10_000, 400e6, 800e6

func (r run) cells(name string) []any {
	return []any{name, seconds(r.wall), seconds(r.cpu), megabytes(r.peak)}
}

func TestCheck(t *testing.T) {
	const few, rounds = 1000, 3
	const maxTime, maxMemory, maxGrowth = 3 * time.Second, 300e6, 12
	cli, releasedCLI, smallTree, largeTree := checkout.cli(t), firstRelease.cli(t), tree(t, few), tree(t, largeFleet)
	var smalls, larges, released []run
	for range rounds {
		for range 3 {
			smalls = append(smalls, execute(t, smallTree, cli, "check", "."))
		}
		larges = append(larges, execute(t, largeTree, cli, "check", "."))
		released = append(released, execute(t, largeTree, releasedCLI, "check", "."))
	}
	small, large := summarize(smalls), summarize(larges)

	r := newReport(t, "Tenants", "Median", "CPU", "Peak memory")
	r.row(small.cells("1,000")...)
	r.row(large.cells("10,000")...)
	r.row(summarize(released).cells("10,000, with release 449f3bc")...)
	growth := ratio(large.wall, small.wall)
	r.target(small.wall < maxTime, "1,000 tenants take under %v", maxTime)
	r.target(small.peak < maxMemory, "they take under %s", megabytes(maxMemory))
	r.target(growth <= maxGrowth, "10,000 take at most %d times as long (%.1f times)", maxGrowth, growth)
	r.target(large.peak < maxCheckMemory, "they take under %s", megabytes(maxCheckMemory))
}

func TestPlan(t *testing.T) {
	const rounds, maxOfCheck = 3, 2.5
	cli, base, head := checkout.cli(t), tree(t, largeFleet), tree(t, largeFleet)
	testenv.Output(t, exec.CommandContext(t.Context(), "sh", "-ec", `cd "$0"; git init; git add .; `+
		"git -c user.name=Test -c user.email=test@example.org -c gc.auto=0 -c maintenance.auto=false -c commit.gpgsign=false commit -qm Base", head))
	replaceIn(t, filepath.Join(head, "tenants", "0", "shop-0.yaml"), "maxACU: 4", "maxACU: 8")
	plan := func(cli, base, summary string) run {
		got := execute(t, head, cli, "plan", "--base", base, ".")
		if !strings.Contains(got.output, summary) {
			t.Fatalf("want a plan that says %q, got:\n%.2000s", summary, got.output)
		}
		return got
	}
	const oneChanged, allChanged = "1 tenant changed", "10000 tenants changed"
	var checks, fromFolder, fromGit []run
	for range rounds {
		checks = append(checks, execute(t, head, cli, "check", "."))
		fromFolder, fromGit = append(fromFolder, plan(cli, base, oneChanged)), append(fromGit, plan(cli, "HEAD", oneChanged))
	}
	checked, folder, git := summarize(checks), summarize(fromFolder), summarize(fromGit)
	released := plan(firstRelease.cli(t), "HEAD", oneChanged)
	replaceIn(t, filepath.Join(head, "platform", "profiles.yaml"), "memory: 2Gi", "memory: 3Gi")
	all := plan(cli, "HEAD", allChanged)

	r := newReport(t, "10,000 tenants", "Median", "CPU", "Peak memory")
	r.row(checked.cells("`check`")...)
	r.row(folder.cells("One changes, against a folder")...)
	r.row(git.cells("One changes, against Git")...)
	r.row(released.cells("The same, with release 449f3bc")...)
	r.row(all.cells("A profile edit reaches all, against Git")...)
	slowest := ratio(max(folder.wall, git.wall), checked.wall)
	r.target(slowest <= maxOfCheck, "a plan in which one tenant changes takes at most %v times as long as `check` (%s)", maxOfCheck, times(slowest))
	r.target(max(folder.peak, git.peak, all.peak) < maxPlanMemory, "every plan takes under %s", megabytes(maxPlanMemory))
}

// tree writes a folder with the example platform and one file for each copy of the six-store example, and returns its path.
// Every copy picks the profile "small".
func tree(t *testing.T, tenants int) string {
	t.Helper()
	examples := filepath.Join(testenv.Root(t), "examples", "single-cluster")
	claim := string(must(os.ReadFile(filepath.Join(examples, "tenants", "shop.yaml")))(t))
	claim = strings.Replace(claim, "spec:\n", "spec:\n  labels: {size: small}\n", 1)
	files := map[string]string{}
	for i := range tenants {
		files[fmt.Sprintf("tenants/%d/shop-%d.yaml", i/100, i)] = strings.Replace(claim, "name: shop", fmt.Sprint("name: shop-", i), 1)
	}
	dir := testenv.WriteTree(t, files)
	check(t, os.CopyFS(filepath.Join(dir, "platform"), os.DirFS(filepath.Join(examples, "platform"))))
	return dir
}

func replaceIn(t *testing.T, file, from, to string) {
	t.Helper()
	check(t, os.WriteFile(file, bytes.Replace(must(os.ReadFile(file))(t), []byte(from), []byte(to), 1), 0o644))
}

// execute runs a command in a folder and returns what it took. It samples memory while the command runs,
// because the peak that Linux reports afterwards includes the memory of this process.
func execute(t *testing.T, dir string, command ...string) run {
	t.Helper()
	var output bytes.Buffer
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &output, &output
	start := time.Now()
	check(t, cmd.Start())
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	for peak := 0; ; {
		select {
		case <-time.After(10 * time.Millisecond):
			peak = max(peak, peakMemory(cmd.Process.Pid))
		case err := <-exited:
			if err != nil {
				t.Fatalf("%s: %v\n%.2000s", cmd, err, &output)
			}
			return run{wall: time.Since(start), cpu: cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), peak: peak, output: output.String()}
		}
	}
}

// summarize returns the runs' median times and their highest peak.
func summarize(runs []run) run {
	var walls, cpus []time.Duration
	peak := 0
	for _, r := range runs {
		walls, cpus, peak = append(walls, r.wall), append(cpus, r.cpu), max(peak, r.peak)
	}
	return run{wall: median(walls), cpu: median(cpus), peak: peak}
}
