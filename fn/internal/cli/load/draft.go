package load

import (
	"io"
	"strings"
)

// Draft reads text as if it were a file with some name, so that it can be checked before it is written.
func Draft(name, text string) Tree {
	return read([]file{{name: name, open: func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(text)), nil }}}, ourKinds)
}
