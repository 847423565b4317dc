// Package progress shows on a terminal how far a long run has come, in one line that it redraws.
package progress

import (
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/term"

	"leasehold.dev/leasehold/fn/internal/cli/parallel"
)

const (
	interval = 200 * time.Millisecond
	// eraseLine moves the cursor to the start of its line, and clears the line.
	eraseLine = "\r\x1b[K"
)

// A Line is the progress of one run. A nil Line shows nothing.
type Line struct {
	stage atomic.Pointer[stage]
	// pauses counts the other programs that are being waited for.
	pauses atomic.Int32
	start  time.Time
	width  func() int

	// lock guards the terminal and the fields below.
	lock           sync.Mutex
	terminal       io.Writer
	shown, stopped bool
}

// A stage is one part of a run. Its total is 0 if it has nothing to count.
type stage struct {
	name  string
	total int
	done  atomic.Int64
}

// Start returns a line that appears on a stream once the run has taken two seconds. It returns nil unless someone
// may be watching: the stream must be a terminal that can erase, and not that of a CI job.
func Start(stream io.Writer) *Line { return startAfter(2*time.Second, stream) }

func startAfter(delay time.Duration, stream io.Writer) *Line {
	file, isFile := stream.(*os.File)
	if !isFile || !IsTerminal(file) || os.Getenv("TERM") == "dumb" || os.Getenv("CI") != "" {
		return nil
	}
	l := &Line{terminal: file, start: time.Now(), width: func() int {
		width, _, _ := term.GetSize(int(file.Fd())) // A width of 0 is unknown.
		return width
	}}
	go func() {
		time.Sleep(delay)
		signals := make(chan os.Signal, 1)
		for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
			if !signal.Ignored(s) {
				signal.Notify(signals, s)
			}
		}
		l.run(signals)
	}()
	return l
}

// run redraws the line until it is stopped. On a signal it erases the line, and lets the signal end the process.
func (l *Line) run(signals chan os.Signal) {
	var received os.Signal
	for received == nil && l.draw() {
		select {
		case <-time.After(interval):
		case received = <-signals:
			l.Stop()
		}
	}
	signal.Stop(signals)
	if len(signals) > 0 {
		received = <-signals
	}
	if received != nil {
		raise(received)
	}
}

// raise sends a signal to this process, so that a shell sees what ended it. Windows cannot, so the process exits there.
func raise(s os.Signal) {
	const interrupted = 130
	if self, err := os.FindProcess(os.Getpid()); err != nil || self.Signal(s) != nil {
		os.Exit(interrupted)
	}
}

// draw shows the present stage, if one has begun. It returns false once the line is stopped.
func (l *Line) draw() bool {
	l.lock.Lock()
	defer l.lock.Unlock()
	s := l.stage.Load()
	if l.stopped || s == nil || l.pauses.Load() > 0 {
		return !l.stopped
	}
	text := "leasehold: " + s.name
	if s.total > 0 {
		text += fmt.Sprintf(", %d of %d", s.done.Load(), s.total)
	}
	text += fmt.Sprintf(" (%v)", time.Since(l.start).Truncate(time.Second))
	// A line that wraps cannot be erased. The margin leaves room for the ^C that a terminal echoes.
	const margin = 3
	if room := l.width() - margin; room > 0 && len(text) > room {
		text = text[:room]
	}
	_, _ = io.WriteString(l.terminal, eraseLine+text) // The run does not depend on its progress being seen.
	l.shown = true
	return true
}

// erase needs the lock.
func (l *Line) erase() {
	if l.shown {
		_, _ = io.WriteString(l.terminal, eraseLine)
		l.shown = false
	}
}

// Stop erases the line for good.
func (l *Line) Stop() {
	if l == nil {
		return
	}
	l.lock.Lock()
	defer l.lock.Unlock()
	l.erase()
	l.stopped = true
}

// Pause leaves the terminal alone until resume is called. Another program may be asking for a password there.
func (l *Line) Pause() (resume func()) {
	if l == nil {
		return func() {}
	}
	l.pauses.Add(1)
	return func() { l.pauses.Add(-1) }
}

// Begin starts a stage that has nothing to count. Its name must be ASCII, so that its width is known.
func (l *Line) Begin(name string) {
	if l != nil {
		l.stage.Store(&stage{name: name})
	}
}

// Count starts a stage of some steps, and returns the function to call after each. Any goroutine may call that.
func (l *Line) Count(name string, steps int) (step func()) {
	if l == nil || steps == 0 {
		return func() {}
	}
	s := &stage{name: name, total: steps}
	l.stage.Store(s)
	return func() { s.done.Add(1) }
}

// Map is parallel.Map as a stage of a line, with a step for each item.
func Map[In, Out any](l *Line, name string, items []In, f func(In) Out) []Out {
	step := l.Count(name, len(items))
	return parallel.Map(items, func(item In) Out {
		defer step()
		return f(item)
	})
}
