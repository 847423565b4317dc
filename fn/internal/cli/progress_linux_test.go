package cli

import (
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"leasehold.dev/leasehold/fn/internal/cli/clitest"
)

func TestALongRunShowsProgressUntilItsResult(t *testing.T) {
	enter(t)
	// Reading a named pipe takes until the test has written to it.
	const slowFile = "slow.yaml"
	if err := syscall.Mkfifo(slowFile, 0o600); err != nil {
		t.Fatal(err)
	}
	terminal := clitest.NewTerminal(t, 80)
	start, ended := time.Now(), make(chan int, 1)
	go func() {
		ended <- Run(t.Context(), []string{"check", "tenants", "platform", slowFile}, Streams{In: strings.NewReader(""), Out: terminal.File, Err: terminal.File})
	}()
	terminal.Await("leasehold: reading files, ")
	if waited := time.Since(start); waited < 2*time.Second {
		t.Errorf("want no progress in the first two seconds, got it after %v", waited)
	}
	if err := os.WriteFile(slowFile, []byte("# No objects.\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	code, got := <-ended, terminal.Close()

	erasedThenColouredResult := regexp.MustCompile(`^(\r\x1b\[Kleasehold: [^\r\n]+)+\r\x1b\[K\x1b\[[\d;]+mNo problems in 2 tenants[^\r]+\r\n$`)
	if code != 0 || !erasedThenColouredResult.MatchString(got) {
		t.Errorf("want the line erased before the result, got exit code %d and %q", code, got)
	}
}
