package progress

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"leasehold.dev/leasehold/fn/internal/cli/clitest"
)

// watch returns a line that appears at once on a terminal.
func watch(t *testing.T, width uint16) (*Line, *clitest.Terminal) {
	t.Helper()
	terminal := clitest.NewTerminal(t, width)
	l := startAfter(0, terminal.File)
	t.Cleanup(l.Stop)
	return l, terminal
}

func TestOnlyAWatchedTerminalGetsALine(t *testing.T) {
	terminal := clitest.NewTerminal(t, 80)
	reader, pipe, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	defer pipe.Close()
	if Start(pipe) != nil || Start(io.Discard) != nil {
		t.Error("want no line on a stream that is not a terminal")
	}
	for name, value := range map[string]string{"CI": "true", "TERM": "dumb"} {
		t.Run(name, func(t *testing.T) {
			t.Setenv(name, value)
			if Start(terminal.File) != nil {
				t.Errorf("want no line with %s=%s", name, value)
			}
		})
	}
}

func TestTheLineCountsAndGoesOnWhileOutputGoesToAFile(t *testing.T) {
	l, terminal := watch(t, 80)
	file, err := os.Create(filepath.Join(t.TempDir(), "out"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	_, out, messages := l.Around(nil, file, terminal.File)
	step := l.Count("rendering", 3)
	terminal.Await(eraseLine + "leasehold: rendering, 0 of 3 (")

	fmt.Fprintln(out, "an object")
	fmt.Fprintln(messages, "a warning")
	terminal.Await("s)" + eraseLine + "a warning\r\n")
	step()
	terminal.Await("rendering, 1 of 3")
	Map(l, "pricing", []int{1, 2}, func(n int) int { return n })
	terminal.Await("pricing, 2 of 2")

	l.Stop()
	if got := terminal.Close(); !strings.HasSuffix(got, eraseLine) {
		t.Errorf("want the line erased at the end, got %q", got)
	}
}

func TestOutputToAPipeAndTypingEndTheLine(t *testing.T) {
	for name, use := range map[string]func(in io.Reader, out io.Writer){
		"Pipe":   func(_ io.Reader, out io.Writer) { fmt.Fprintln(out, "an object") },
		"Typing": func(in io.Reader, _ io.Writer) { _, _ = in.Read(nil) },
	} {
		t.Run(name, func(t *testing.T) {
			l, terminal := watch(t, 80)
			in, out, messages := l.Around(terminal.File, io.Discard, terminal.File)
			if !IsTerminal(in) || IsTerminal(out) || !IsTerminal(messages) {
				t.Error("want each stream to be a terminal if it was one before")
			}
			l.Begin("reading")
			terminal.Await("reading")
			use(in, out)
			l.draw()
			if got := terminal.Close(); !strings.HasSuffix(got, eraseLine) {
				t.Errorf("want the line erased for good, got %q", got)
			}
		})
	}
}

func TestTheLineLeavesThePromptOfAProgramThatWritesToThePipe(t *testing.T) {
	l, terminal := watch(t, 80)
	reader, other := io.Pipe()
	in, _, _ := l.Around(reader, io.Discard, terminal.File)
	go func() {
		for l.pauses.Load() == 0 {
			time.Sleep(time.Millisecond)
		}
		l.Begin("reading")
		fmt.Fprint(terminal.File, "Code: ")
		l.draw()
		fmt.Fprintln(terminal.File, "123456")
		_ = other.Close()
	}()
	if _, err := io.ReadAll(in); err != nil || IsTerminal(in) {
		t.Fatalf("want a pipe that can be read, got %v", err)
	}
	terminal.Await("Code: 123456\r\n" + eraseLine + "leasehold: reading")
}

func TestTheLineNeverWraps(t *testing.T) {
	l, terminal := watch(t, 20)
	l.Begin("finding what the change reaches")
	terminal.Await("leasehold")
	l.Stop()
	if got := strings.Split(terminal.Close(), eraseLine)[1]; got != "leasehold: findin" {
		t.Errorf("want the line cut to fit, got %q", got)
	}
}

func TestASignalErasesTheLineAndStillEndsTheProcess(t *testing.T) {
	const isChild = "LEASEHOLD_TEST_CHILD"
	if os.Getenv(isChild) != "" {
		startAfter(0, os.Stderr).Begin("waiting")
		time.Sleep(time.Minute)
		return
	}
	terminal := clitest.NewTerminal(t, 80)
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run", t.Name())
	child.Env, child.Stderr = append(os.Environ(), isChild+"=true"), terminal.File
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	terminal.Await("waiting")
	// A background job ignores SIGINT, and so would its child.
	if err := child.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	if err := child.Wait(); fmt.Sprint(err) != "signal: terminated" {
		t.Errorf("want the signal to end the process, got %v", err)
	}
	if got := terminal.Close(); !strings.HasSuffix(got, eraseLine) {
		t.Errorf("want the line erased, got %q", got)
	}
}
