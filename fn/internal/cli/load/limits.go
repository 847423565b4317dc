package load

import (
	"bytes"
	"fmt"

	"go.yaml.in/yaml/v3"
)

const (
	maxFileSize = 16 << 20
	// maxForeignSize is the size up to which another tool's file is parsed anyway, to find a mistyped API version.
	maxForeignSize = 256 << 10
	// maxReparsedSize is the size up to which a document is parsed again whenever its nodes are needed.
	maxReparsedSize = 64 << 10
	maxValues       = 1_000_000
	maxDepth        = 100
	// maxExpansion is how many times larger aliases may make a document.
	maxExpansion = 50
)

var (
	errTooLarge      = fmt.Errorf("the file is larger than %d MiB; split it, or keep it outside the paths you give", maxFileSize>>20)
	errTooManyValues = fmt.Errorf("this document has more than %d lines and commas; split it, or keep it outside the paths you give", maxValues)
	errTooDeep       = fmt.Errorf("values are nested more than %d deep, or an anchor contains itself; flatten them", maxDepth)
	errTooManyCopies = fmt.Errorf("aliases make this document over %d times larger, or over %d MiB; use fewer of them", maxExpansion, maxFileSize>>20)
)

// hasTooManyValues estimates the number of values without parsing, since the parser needs hundreds of bytes for each.
func hasTooManyValues(text []byte) bool {
	return bytes.Count(text, newline)+bytes.Count(text, []byte(",")) > maxValues
}

// checkLimits walks a document with its aliases expanded, and returns the line
// where it becomes too deep or too large. Later walks therefore need no guards.
func checkLimits(root *yaml.Node, textSize int) (int, error) {
	bytesLeft := min(maxExpansion*textSize, maxFileSize)
	var walk func(n *yaml.Node, depth int) (int, error)
	walk = func(n *yaml.Node, depth int) (int, error) {
		if depth > maxDepth {
			return n.Line, errTooDeep
		}
		n = dealias(n)
		bytesLeft -= 1 + len(n.Value)
		if bytesLeft < 0 {
			return n.Line, errTooManyCopies
		}
		for _, child := range n.Content {
			if line, err := walk(child, depth+1); err != nil {
				return line, err
			}
		}
		return 0, nil
	}
	return walk(root, 0)
}
