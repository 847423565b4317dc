package clitest

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// A Terminal is a pseudo-terminal that someone is watching.
type Terminal struct {
	// File is what a program writes to.
	File *os.File

	t      *testing.T
	screen *os.File
	shown  strings.Builder
}

// NewTerminal opens a terminal of some width, and gives the test the environment of a user's shell.
func NewTerminal(t *testing.T, width uint16) *Terminal {
	t.Helper()
	t.Setenv("TERM", "xterm")
	t.Setenv("CI", "")
	t.Setenv("NO_COLOR", "")
	fd, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	must(t, err)
	screen := os.NewFile(uintptr(fd), "screen")
	t.Cleanup(func() { _ = screen.Close() })
	must(t, unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0))
	must(t, unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Row: 24, Col: width}))
	number, err := unix.IoctlGetInt(fd, unix.TIOCGPTN)
	must(t, err)
	file, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	must(t, err)
	t.Cleanup(func() { _ = file.Close() })
	must(t, screen.SetReadDeadline(time.Now().Add(time.Minute)))
	return &Terminal{File: file, t: t, screen: screen}
}

// Await returns once a text has been written.
func (term *Terminal) Await(text string) {
	term.t.Helper()
	for !strings.Contains(term.shown.String(), text) {
		if _, err := io.CopyN(&term.shown, term.screen, 1); err != nil {
			term.t.Fatalf("want %q on the terminal, got %q: %v", text, term.shown.String(), err)
		}
	}
}

// Close returns all that has been written.
func (term *Terminal) Close() string {
	term.t.Helper()
	must(term.t, term.File.Close())
	_, _ = io.Copy(&term.shown, term.screen) // Linux ends the stream with an error.
	return term.shown.String()
}
