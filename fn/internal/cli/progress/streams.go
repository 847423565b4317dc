package progress

import (
	"io"
	"os"

	"golang.org/x/term"
)

// Around returns the standard streams in a form that keeps the line out of their way.
func (l *Line) Around(in io.Reader, out, messages io.Writer) (io.Reader, io.Writer, io.Writer) {
	if l == nil {
		return in, out, messages
	}
	if IsTerminal(in) {
		in = keyboard{Reader: in, line: l}
	} else {
		in = pipe{Reader: in, line: l}
	}
	if !isRegularFile(out) {
		out = writer{Writer: out, line: l, ends: true}
	}
	return in, out, writer{Writer: messages, line: l}
}

func isRegularFile(w io.Writer) bool {
	file, ok := w.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode().IsRegular()
}

// IsTerminal reports whether a stream is a terminal, also if it came from Around.
func IsTerminal(stream any) bool {
	switch s := stream.(type) {
	case writer:
		return IsTerminal(s.Writer)
	case keyboard:
		return true
	case *os.File:
		return term.IsTerminal(int(s.Fd()))
	}
	return false
}

// A writer erases the line before it writes.
type writer struct {
	io.Writer
	line *Line
	// ends means that the line must not come back. What reads a pipe, such as a pager, may write to the terminal at any time.
	ends bool
}

func (w writer) Write(text []byte) (int, error) {
	if len(text) == 0 {
		return 0, nil
	}
	if w.ends {
		w.line.Stop()
		return w.Writer.Write(text)
	}
	w.line.lock.Lock()
	defer w.line.lock.Unlock()
	w.line.erase()
	return w.Writer.Write(text)
}

// A keyboard stops the line, which would erase what the user types.
type keyboard struct {
	io.Reader
	line *Line
}

func (k keyboard) Read(buffer []byte) (int, error) {
	k.line.Stop()
	return k.Reader.Read(buffer)
}

// A pipe pauses the line while it waits for the program that writes to it.
type pipe struct {
	io.Reader
	line *Line
}

func (p pipe) Read(buffer []byte) (int, error) {
	defer p.line.Pause()()
	return p.Reader.Read(buffer)
}
