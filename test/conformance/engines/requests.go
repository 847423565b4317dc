package engines

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
)

// Token is the only token for which a GitServer lists pull requests.
const Token = "token-that-reads-pull-requests"

// A Request is an open pull request.
type Request struct {
	Number int
	// Title, Branch and Author are only reported, so they may be any text.
	Title, Branch, Author string
	Labels                []string
	// FromFork means that no branch of the repository holds its commit.
	FromFork bool

	commit string
}

// Host returns the server's host and port.
func (s *GitServer) Host() string { return s.server.Listener.Addr().String() }

// Propose opens a pull request that changes some files of main, or replaces its commit if it is open. It returns the commit's hash.
func (r *Repository) Propose(ctx context.Context, request Request, write Files) (string, error) {
	dir, err := os.MkdirTemp(r.server.dir, "clone-")
	if err != nil {
		return "", fmt.Errorf("cannot make a folder for a pull request: %w", err)
	}
	clone := &Repository{URL: r.URL, dir: dir}
	if _, err := clone.git(ctx, "clone", r.dir, "."); err != nil {
		return "", err
	}
	if request.commit, err = clone.Commit(ctx, write); err != nil {
		return "", err
	}
	push := []string{"push", "--force", "origin", fmt.Sprintf("HEAD:refs/pull/%d/head", request.Number)}
	if !request.FromFork {
		push = append(push, fmt.Sprintf("HEAD:refs/heads/request-%d", request.Number))
	}
	_, err = clone.git(ctx, push...)
	r.server.requests.Store(r.name, append(r.requestsBut(request.Number), request))
	return request.commit, errors.Join(err, os.RemoveAll(dir))
}

// Close closes a pull request, and keeps its commit.
func (r *Repository) Close(number int) { r.server.requests.Store(r.name, r.requestsBut(number)) }

func (r *Repository) requestsBut(number int) []Request {
	stored, _ := r.server.requests.Load(r.name)
	open, _ := stored.([]Request)
	return slices.DeleteFunc(slices.Clone(open), func(request Request) bool { return request.Number == number })
}

// These hold the fields of GitHub's answer that the engines read.
type (
	listedRequest struct {
		Number int           `json:"number"`
		Title  string        `json:"title"`
		User   listedUser    `json:"user"`
		Head   listedRef     `json:"head"`
		Base   listedRef     `json:"base"`
		Labels []listedLabel `json:"labels"`
	}
	listedUser struct {
		Login string `json:"login"`
	}
	listedRef struct {
		Ref string `json:"ref"`
		SHA string `json:"sha"`
	}
	listedLabel struct {
		Name string `json:"name"`
	}
)

// listRequests stands in for GitHub's "List pull requests". It gives the open ones on one page, with the newest first.
func (s *GitServer) listRequests(w http.ResponseWriter, r *http.Request) {
	if _, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); token != Token {
		http.Error(w, `{"message": "Bad credentials"}`, http.StatusUnauthorized)
		return
	}
	stored, known := s.requests.Load(r.PathValue("owner") + "/" + r.PathValue("repo"))
	if !known {
		http.Error(w, `{"message": "Not Found"}`, http.StatusNotFound)
		return
	}
	listed := []listedRequest{}
	for _, request := range stored.([]Request) {
		item := listedRequest{
			Number: request.Number, Title: request.Title, User: listedUser{Login: request.Author},
			Head: listedRef{Ref: request.Branch, SHA: request.commit}, Base: listedRef{Ref: "main"},
		}
		for _, label := range request.Labels {
			item.Labels = append(item.Labels, listedLabel{Name: label})
		}
		listed = append(listed, item)
	}
	slices.SortFunc(listed, func(a, b listedRequest) int { return b.Number - a.Number })
	_ = json.NewEncoder(w).Encode(listed) // It fails only if the engine has gone.
}
