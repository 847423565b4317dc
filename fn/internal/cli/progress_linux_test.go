package cli

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"leasehold.dev/leasehold/fn/internal/cli/clitest"
)

func TestALongRunShowsProgressUntilItsResult(t *testing.T) {
	enter(t)
	terminal := clitest.NewTerminal(t, 80)
	start, ended := time.Now(), make(chan int, 1)
	go func() {
		const build = "until test -e seen; do sleep 0.05; done; cat *.yaml | sed 's/^apiVersion/---\\n&/'"
		ended <- Run(t.Context(), []string{"check", "--build", build, "tenants", "platform"}, Streams{In: strings.NewReader(""), Out: terminal.File, Err: terminal.File})
	}()
	terminal.Await("leasehold: running the --build command (")
	if waited := time.Since(start); waited < 2*time.Second {
		t.Errorf("want no progress in the first two seconds, got it after %v", waited)
	}
	clitest.Write(t, "tenants", clitest.Files{"seen": "yes"})
	code, got := <-ended, terminal.Close()

	erasedThenColouredResult := regexp.MustCompile(`^(\r\x1b\[Kleasehold: [^\r\n]+)+\r\x1b\[K\x1b\[[\d;]+mNo problems in 2 tenants[^\r]+\r\n$`)
	if code != 0 || !erasedThenColouredResult.MatchString(got) {
		t.Errorf("want the line erased before the result, got exit code %d and %q", code, got)
	}
}
