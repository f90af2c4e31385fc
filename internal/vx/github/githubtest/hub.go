// Package githubtest is a stand-in GitHub for the real gh.
//
// [Start] serves GitHub's GraphQL API and the logs of jobs on a unix socket. A bare repository plays
// origin: heads and conflicts are read from it and merges are made in it, so a
// later git pull sees a real merge. The wording of its errors only imitates
// GitHub's, so tests should not match on it. To hold requests and replies against
// GitHub's schema, see [schemaVariable].
package githubtest

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// The one repository that the stand-in knows, and the token that opens it.
const (
	Owner = "acme"
	Name  = "widget"
	Repo  = Owner + "/" + Name
	URL   = "https://github.com/" + Repo
	Token = "made-up-token"
)

// State is all that the stand-in remembers. Change it with [Hub.Update].
type State struct {
	// Pulls holds pull request N at index N-1.
	Pulls []*Pull
	// Methods are the allowed ones of MERGE, SQUASH and REBASE; the first is
	// the viewer's default.
	Methods []string
	// Queue turns the merge queue on: a merge is accepted, but not made.
	Queue bool
	// AutoMerge allows auto-merge, which a new repository does not.
	AutoMerge bool
	// FineGrained makes the token one that may not read check runs.
	FineGrained bool
	// Outage, if not zero, is the HTTP status of every reply.
	Outage int
	// Requests counts what gh has asked.
	Requests int
}

// Pull is one pull request.
type Pull struct {
	State        string // OPEN, CLOSED or MERGED
	Title, Body  string
	Branch, Base string
	Draft        bool
	// Fork is the owner of a fork that holds Branch.
	Fork string
	// Head follows origin's Branch while the pull request is open.
	Head        string
	MergeCommit string
	// MergedBy is the method of its merge.
	MergedBy string
	ClosedAt time.Time
	Checks   []Check
	Reviews  []Review
	Threads  []Thread
	// Decision is the reviewDecision of a repository that requires reviews.
	Decision string
	// Unknown is how many more views say that mergeability is being computed.
	Unknown int
	// MergeState overrides the computed mergeStateStatus.
	MergeState string
	Queued     bool
}

// Hub is a running stand-in.
type Hub struct {
	origin string
	dir    string

	mu    sync.Mutex
	state State
}

// MergeQueued has the queue merge pull request number.
func (h *Hub) MergeQueued(number int) (err error) {
	h.Update(func(*State) { _, err = h.merge(object{"pullRequestId": number, "mergeMethod": h.state.Methods[0]}) })
	return err
}

// T is the part of a test that [Start] needs.
type T interface {
	Cleanup(func())
	Fatal(...any)
}

// Start serves until the test ends, with the bare repository origin.
func Start(t T, origin string) *Hub {
	// A test's own folder can be too long for a socket's address.
	dir, err := os.MkdirTemp("", "hub")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	socket := filepath.Join(dir, "s")
	config := fmt.Sprintf("version: \"1\"\nhttp_unix_socket: %s\n", socket)
	if err := os.WriteFile(filepath.Join(dir, "config.yml"), []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("unix", socket)
	if err != nil {
		t.Fatal(err)
	}
	hub := &Hub{origin: origin, dir: dir, state: State{Methods: []string{"SQUASH", "MERGE", "REBASE"}}}
	server := &http.Server{Handler: hub, ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })
	return hub
}

// Env returns the variables that send gh here. Add GH_REPO=[Repo] unless
// origin's configured URL is [URL].
func (h *Hub) Env() []string {
	return []string{"GH_CONFIG_DIR=" + h.dir, "GH_TOKEN=" + Token, "GH_TELEMETRY=0", "DO_NOT_TRACK=1", "GH_NO_UPDATE_NOTIFIER=1"}
}

// Update calls change with the state, between two requests.
func (h *Hub) Update(change func(*State)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	change(&h.state)
}

// Pulls returns a copy of every pull request.
func (h *Hub) Pulls() []Pull {
	var pulls []Pull
	h.Update(func(s *State) {
		for _, p := range s.Pulls {
			pull := *p
			pull.Checks = slices.Clone(p.Checks)
			pulls = append(pulls, pull)
		}
	})
	return pulls
}

// ServeHTTP answers one request of gh.
func (h *Hub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.state.Requests++
	var request struct {
		Query     string
		Variables object
	}
	switch {
	case !strings.HasSuffix(r.Header.Get("Authorization"), " "+Token):
		reply(w, http.StatusUnauthorized, object{"message": "Bad credentials"})
	case h.state.Outage != 0:
		reply(w, h.state.Outage, object{"message": "Server Error"})
	case h.serveLog(w, r):
	case !strings.HasSuffix(r.URL.Path, "/graphql") || json.NewDecoder(r.Body).Decode(&request) != nil:
		reply(w, http.StatusNotFound, object{"message": "Not Found"})
	default:
		reply(w, http.StatusOK, execute(request.Query, request.Variables, h.root()))
	}
}

func reply(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}
