// Command download fetches the pinned upstream schemas into a folder. It is what `make schemas` runs.
package main

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const (
	gitHub      = "https://raw.githubusercontent.com"
	maxFileSize = 16 << 20
)

//go:embed pins.txt
var pinList string

// A pin is one file at one upstream revision.
type pin struct {
	local  string
	remote string
	sha256 string
}

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: download FOLDER")
		os.Exit(2)
	}
	pins := parsePins(pinList)
	if err := download(context.Background(), gitHub, pins, os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	fmt.Fprintf(os.Stderr, "%d schemas are in %s\n", len(pins), os.Args[1])
}

func parsePins(list string) []pin {
	var pins []pin
	var folder, source string
	for line := range strings.Lines(list) {
		switch words := strings.Fields(line); {
		case len(words) == 0 || words[0] == "#":
		case strings.HasPrefix(line, "["):
			folder, source = strings.Trim(words[0], "[]"), words[1]
		default:
			pins = append(pins, pin{local: filepath.Join(folder, words[len(words)-1]), remote: source + "/" + words[1], sha256: words[0]})
		}
	}
	return pins
}

// download fetches what dir lacks. It writes nothing until it has everything, so tests never see half a set.
func download(ctx context.Context, server string, pins []pin, dir string) error {
	fetched := map[string][]byte{}
	for _, p := range pins {
		file := filepath.Join(dir, p.local)
		if data, err := os.ReadFile(file); err == nil && checksum(data) == p.sha256 {
			continue
		}
		url := server + "/" + p.remote
		data, err := get(ctx, url)
		if err != nil {
			return fmt.Errorf("cannot download %s: %w", url, err)
		}
		if got := checksum(data); got != p.sha256 {
			return fmt.Errorf("cannot use %s: its SHA-256 is %s, and pins.txt says %s", url, got, p.sha256)
		}
		fetched[file] = data
	}
	for file, data := range fetched {
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			return fmt.Errorf("cannot make folder: %w", err)
		}
		if err := os.WriteFile(file, data, 0o644); err != nil {
			return fmt.Errorf("cannot write schema: %w", err)
		}
	}
	return nil
}

func get(ctx context.Context, url string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the server answered %s", response.Status)
	}
	return io.ReadAll(io.LimitReader(response.Body, maxFileSize))
}

func checksum(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}
