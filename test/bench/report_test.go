//go:build bench

package bench

import (
	"flag"
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/procfs"
)

var record = flag.Bool("record", false, "write the results into docs/performance.md and the README")

// A report is one benchmark's figures and targets, in Markdown.
type report struct {
	t       *testing.T
	table   strings.Builder
	targets strings.Builder
}

// newReport starts a report, which is printed when the test ends.
func newReport(t *testing.T, columns ...string) *report {
	t.Helper()
	r := &report{t: t}
	if len(columns) > 0 {
		fmt.Fprintf(&r.table, "| %s |\n|---%s|\n", strings.Join(columns, " | "), strings.Repeat("|--:", len(columns)-1))
	}
	t.Cleanup(r.publish)
	return r
}

func (r *report) row(cells ...any) {
	for _, cell := range cells {
		fmt.Fprintf(&r.table, "| %v ", cell)
	}
	r.table.WriteString("|\n")
}

// target states what must hold, and fails the test if it does not.
func (r *report) target(met bool, format string, args ...any) {
	r.t.Helper()
	if !met {
		r.t.Errorf("missed: "+format, args...)
	}
	r.goal(met, format, args...)
}

// goal states what is known to be out of reach, for a reason that the performance page gives. It fails
// nothing, because a benchmark that always failed would hide the loss of a target.
func (r *report) goal(met bool, format string, args ...any) {
	verdict := "Met"
	if !met {
		verdict = "**Missed**"
	}
	fmt.Fprintf(&r.targets, "- %s: %s.\n", verdict, fmt.Sprintf(format, args...))
}

func (r *report) publish() {
	if r.targets.Len() == 0 {
		return // The test stopped before it had measured.
	}
	text := strings.TrimSpace(r.table.String() + "\n" + r.targets.String() + "\n" + hardware(r.t))
	fmt.Fprintf(os.Stdout, "\n%s\n\n", text)
	if *record {
		readSection(r.t, performancePage, r.t.Name()).write(r.t, text)
		readSection(r.t, readme, speedSection).write(r.t, speedTable(r.t))
	}
}

// write replaces the section's text in its file.
func (s section) write(t *testing.T, text string) {
	t.Helper()
	check(t, os.WriteFile(s.file, []byte(s.before+text+s.after), 0o644))
}

func hardware(t *testing.T) string {
	t.Helper()
	cpus := must(must(procfs.NewDefaultFS())(t).CPUInfo())(t)
	return fmt.Sprintf("Measured on %d cores of %s, %s/%s, %s.", runtime.NumCPU(), cpus[0].ModelName, runtime.GOOS, runtime.GOARCH, runtime.Version())
}

func milliseconds(d time.Duration) string {
	return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
}

func seconds(d time.Duration) string {
	return fmt.Sprintf("%.1f s", d.Seconds())
}

func kibibytes(bytes int) string {
	return fmt.Sprintf("%d KiB", bytes>>10)
}

func mebibytes(bytes int) string {
	return fmt.Sprintf("%d MiB", bytes>>20)
}

func megabytes(bytes int) string {
	return fmt.Sprintf("%d MB", bytes/1e6)
}

func times(ratio float64) string {
	return fmt.Sprintf("%.2f×", ratio)
}

func ratio[T ~int | ~int64](a, b T) float64 {
	return float64(a) / float64(b)
}
