package engines

import (
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
)

// A GitServer serves repositories over HTTPS on loopback, to anybody and only for reading. It also lists their pull requests.
type GitServer struct {
	server *httptest.Server
	dir    string
	// requests holds the open pull requests of each repository, by its name.
	requests sync.Map
}

// ServeGit starts a server that has no repositories.
func ServeGit() (*GitServer, error) {
	git, err := exec.LookPath("git")
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "leasehold-git-")
	if err != nil {
		return nil, fmt.Errorf("cannot make a folder for repositories: %w", err)
	}
	s := &GitServer{dir: dir}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /api/v3/repos/{owner}/{repo}/pulls", s.listRequests)
	routes.Handle("/", &cgi.Handler{
		Path: git, Args: []string{"http-backend"}, Stderr: io.Discard,
		Env: []string{"GIT_PROJECT_ROOT=" + dir, "GIT_HTTP_EXPORT_ALL=1", "GIT_CONFIG_NOSYSTEM=1"},
	})
	s.server = httptest.NewTLSServer(routes)
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.server.Certificate().Raw})
	if err := writeFile(s.certificateFile(), certificate); err != nil {
		s.Stop()
		return nil, err
	}
	return s, nil
}

// certificateFile is named after the server's host, which is how Argo CD finds it in its folder.
func (s *GitServer) certificateFile() string {
	return filepath.Join(s.dir, "certificates", loopback)
}

// Stop ends the server and removes its repositories.
func (s *GitServer) Stop() {
	s.server.Close()
	_ = os.RemoveAll(s.dir) // What stays behind is in the system's temporary folder.
}

// Repository returns the repository with a name. The server answers that it is not found until its first commit.
func (s *GitServer) Repository(name string) *Repository {
	return &Repository{URL: s.server.URL + "/" + name + ".git", dir: filepath.Join(s.dir, name+".git"), name: name, server: s}
}

// A Repository has the branch main, and the branches of its pull requests.
type Repository struct {
	URL string

	dir, name string
	server    *GitServer
}

// Files holds the content of each file, by its path in a repository.
type Files map[string]string

// Commit writes some files, removes other files or folders, and returns the new commit's hash.
func (r *Repository) Commit(ctx context.Context, write Files, remove ...string) (string, error) {
	var errs []error
	for _, path := range remove {
		errs = append(errs, os.RemoveAll(filepath.Join(r.dir, path)))
	}
	for path, content := range write {
		errs = append(errs, writeFile(filepath.Join(r.dir, path), []byte(content)))
	}
	if err := errors.Join(errs...); err != nil {
		return "", fmt.Errorf("cannot change %s: %w", r.URL, err)
	}
	for _, args := range [][]string{{"init", "--initial-branch=main"}, {"add", "--all"}, {"commit", "--message=Change the manifests"}} {
		if _, err := r.git(ctx, args...); err != nil {
			return "", err
		}
	}
	return r.git(ctx, "rev-parse", "HEAD")
}

// git runs Git without the developer's configuration.
func (r *Repository) git(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.org"}, args...)...)
	cmd.Dir, cmd.Env = r.dir, []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	out, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("cannot run git %s for %s: %w: %s", args[0], r.URL, err, out)
	}
	return strings.TrimSpace(string(out)), nil
}

func writeFile(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o600)
}
