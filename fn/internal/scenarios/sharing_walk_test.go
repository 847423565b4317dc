package scenarios

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"leasehold.dev/leasehold/fn/internal/core/iam"
	"leasehold.dev/leasehold/test/seeded"
)

// A permit is the least that one tenant can have of another, such as reading under one prefix. An entry of grants or uses stands for some permits.
type permit string

// A choice is one way to declare a port or a store. The permits are written out, so that the walk does not depend on the function's own rules.
type choice struct {
	fields  string
	permits []permit
}

var choices = map[string][]choice{
	"ports": {{"[80]", []permit{"80"}}, {"[443]", []permit{"443"}}, {"[80, 443]", []permit{"80", "443"}}},
	"files": {
		{"level: read", []permit{"get a/", "get b/"}}, {"level: read, prefix: a/", []permit{"get a/"}}, {"level: readwrite, prefix: b/", []permit{"get b/", "put b/"}},
		{"level: readwrite", []permit{"get a/", "get b/", "put a/", "put b/"}},
	},
	"jobs": {{"level: read", []permit{"receive"}}, {"level: send", []permit{"send"}}, {"level: readwrite", []permit{"receive", "send"}}},
	// In uses, read on a topic is declared as a queue's source.
	"news": {{"level: read", []permit{"subscribe"}}, {"level: send", []permit{"publish"}}},
}

// A sharer is one tenant of the walk.
type sharer struct {
	*world
	// grants and uses hold what it declares, by the other tenant's ID and then by a key of choices.
	grants, uses       map[string]map[string]choice
	suspended, invalid bool
	// granted and asked are the permits of its declaration as of its last whole pass, by the other tenant's ID.
	granted, asked map[string][]permit
}

func (s *sharer) declare() {
	var grants, uses, access, sources []string
	for _, id := range slices.Sorted(maps.Keys(s.grants)) {
		team, name, _ := strings.Cut(id, "/")
		peer := fmt.Sprintf("team: %s, tenant: %s", team, name)
		for _, thing := range slices.Sorted(maps.Keys(choices)) {
			what, use := "datastore: "+thing+", ", team+"-"+thing
			if thing == "ports" {
				what = "ports: "
			}
			if c, ok := s.grants[id][thing]; ok {
				grants = append(grants, "{"+peer+", "+what+c.fields+"}")
			}
			switch c, ok := s.uses[id][thing]; {
			case !ok:
			case thing == "ports":
				uses = append(uses, "{name: "+use+", "+peer+", "+what+c.fields+"}")
			case c.permits[0] == "subscribe":
				uses, sources = append(uses, "{name: "+use+", "+peer+", "+what+"}"), append(sources, "{datastore: "+use+"}")
			default:
				uses, access = append(uses, "{name: "+use+", "+peer+", "+what+"}"), append(access, "{datastore: "+use+", "+c.fields+"}")
			}
		}
	}
	list := func(entries []string) string { return "[" + strings.Join(entries, ", ") + "]" }
	s.edit(fmt.Sprintf(`{grants: %s, uses: %s, workloads: [{name: web, access: %s}], lifecycle: active, hostnames: null,
		datastores: [{name: files, kind: objectStore}, {name: news, kind: topic}, {name: jobs, kind: queue, queue: {sources: %s}}]}`,
		list(grants), list(uses), list(access), list(sources)))
	if s.suspended {
		s.edit("lifecycle: suspended")
	}
	if s.invalid {
		s.edit(badHostname)
	}
}

func (s *sharer) permitsIn(declared map[string]map[string]choice) map[string][]permit {
	permits := map[string][]permit{}
	for id, things := range declared {
		for _, c := range things {
			if !s.suspended {
				permits[id] = append(permits[id], c.permits...)
			}
		}
	}
	return permits
}

// permitsOf reads what a user has of an owner from AWS, and from the owner's network policies.
func permitsOf(user, owner *sharer) []permit {
	var permits []permit
	for _, port := range owner.openPorts("ingress", user.world) {
		permits = append(permits, permit(fmt.Sprint(port)))
	}
	arn := func(w *sharer, key string) string { return w.stored["datastore/"+key].text("status.atProvider.arn") }
	allows := func(p permit, action, resource string) {
		for _, document := range user.inlinePolicies("web") {
			var policy struct {
				Statement []struct {
					Effect           string
					Action, Resource []string
				}
			}
			_ = json.Unmarshal([]byte(document), &policy)
			for _, s := range policy.Statement {
				covers := func(pattern string) bool {
					start, isPattern := strings.CutSuffix(pattern, "*")
					return pattern == resource || (isPattern && strings.HasPrefix(resource, start))
				}
				if s.Effect == iam.Allow && slices.Contains(s.Action, action) && slices.ContainsFunc(s.Resource, covers) {
					permits = append(permits, p)
				}
			}
		}
	}
	for _, prefix := range []string{"a/", "b/"} {
		allows(permit("get "+prefix), "s3:GetObject", arn(owner, "files/bucket")+"/"+prefix+"x")
		allows(permit("put "+prefix), "s3:PutObject", arn(owner, "files/bucket")+"/"+prefix+"x")
	}
	allows("receive", "sqs:ReceiveMessage", arn(owner, "jobs/queue"))
	allows("send", "sqs:SendMessage", arn(owner, "jobs/queue"))
	allows("publish", "sns:Publish", arn(owner, "news/topic"))
	if slices.Contains(owner.subscribersOf(arn(owner, "news/topic")), arn(user, "jobs/queue")) {
		permits = append(permits, "subscribe")
	}
	return slices.Compact(slices.Sorted(slices.Values(permits)))
}

// A sharingWalk edits the grants and uses of three tenants at random, while they are refused, paused, stalled and lose their status.
type sharingWalk struct {
	t       *testing.T
	random  *rand.Rand
	hub     *hub
	tenants []*sharer
	seen    tally
}

func TestInARandomWalkAccessNeverExceedsWhatBothSidesDeclare(t *testing.T) {
	walks := 2
	if os.Getenv("LEASEHOLD_FULL") == "1" {
		walks = 20
	}
	seeded.Each(t, func(seed uint64) {
		for n := range walks {
			t.Run(fmt.Sprint("seed ", seed, "/", n), func(t *testing.T) {
				t.Parallel()
				w := &sharingWalk{t: t, random: rand.New(rand.NewPCG(seed, uint64(n))), hub: newHub(t), seen: tally{}}
				w.start([]string{"dev", "far"}[n%2])
				for range 80 {
					w.step()
				}
				for _, event := range []string{"access", "exact access", "withdrawal"} {
					if w.seen[event] == 0 {
						t.Errorf("the walk met no %s", event)
					}
				}
			})
		}
	})
}

// start makes three tenants that share everything with each other.
func (w *sharingWalk) start(cluster string) {
	ids := []string{"alpha/shop", "bravo/shop", "charlie/etl"}
	for _, id := range ids {
		s := &sharer{world: w.hub.tenant(id, "cluster: "+cluster), grants: map[string]map[string]choice{}, uses: map[string]map[string]choice{}}
		for _, other := range slices.DeleteFunc(slices.Clone(ids), func(other string) bool { return other == id }) {
			s.grants[other], s.uses[other] = map[string]choice{}, map[string]choice{}
			for thing, ways := range choices {
				s.grants[other][thing], s.uses[other][thing] = ways[len(ways)-1], ways[len(ways)-1]
			}
		}
		s.declare()
		w.tenants = append(w.tenants, s)
	}
	w.settle()
}

func (w *sharingWalk) step() {
	s := w.tenants[w.random.IntN(len(w.tenants))]
	// A tenant leaves a bad state sooner than it enters one, so that the walk often has pairs in good health.
	toggle := func(state bool) bool { return !state && w.random.IntN(2) == 0 }
	switch n := w.random.IntN(16); {
	case n < 9:
		w.editShare(s)
	case n < 11:
		s.invalid = toggle(s.invalid)
		if s.invalid {
			w.editShare(s)
		}
	case n < 12:
		s.suspended = toggle(s.suspended)
	case n < 14:
		w.hub.paused[s.world] = toggle(w.hub.paused[s.world])
	case n < 15:
		s.dropStatus()
	default:
		forgotten(s.world)
	}
	s.declare()
	w.t.Logf("%s: paused %t, %v", s.id(), w.hub.paused[s.world], s.xr["spec"])
	if !w.hub.paused[s.world] && w.random.IntN(3) == 0 {
		s.forbidden = func(string) bool { return w.random.IntN(2) == 0 }
		s.pass().runProviders()
		s.forbidden = nil
		w.t.Log("a pass fails halfway")
		if w.editShare(s); w.random.IntN(2) == 0 {
			s.invalid = true
		}
		s.declare()
		w.t.Logf("%s: %v", s.id(), s.xr["spec"])
	}
	w.settle()
}

func (w *sharingWalk) editShare(s *sharer) {
	pick := func(keys []string) string { return keys[w.random.IntN(len(keys))] }
	things := []map[string]map[string]choice{s.grants, s.uses}[w.random.IntN(2)][pick(slices.Sorted(maps.Keys(s.grants)))]
	thing := pick(slices.Sorted(maps.Keys(choices)))
	if n := w.random.IntN(len(choices[thing]) + 1); n < len(choices[thing]) {
		things[thing] = choices[thing][n]
	} else {
		delete(things, thing)
	}
}

// settle brings the hub to rest, and compares each pair's access with both declarations.
func (w *sharingWalk) settle() {
	before := map[[2]*sharer]int{}
	w.eachPair(func(user, owner *sharer) { before[[2]*sharer{user, owner}] = len(permitsOf(user, owner)) })
	w.hub.settle()
	for _, s := range w.tenants {
		if !w.hub.paused[s.world] {
			s.granted, s.asked = s.permitsIn(s.grants), s.permitsIn(s.uses)
		}
	}
	w.eachPair(func(user, owner *sharer) {
		has := permitsOf(user, owner)
		// A paused owner cannot follow its user, so only what it last granted bounds the access.
		both := slices.DeleteFunc(slices.Sorted(slices.Values(owner.granted[user.id()])), func(p permit) bool {
			return !w.hub.paused[owner.world] && !slices.Contains(user.asked[owner.id()], p)
		})
		healthy := !user.invalid && !owner.invalid && !w.hub.paused[user.world] && !w.hub.paused[owner.world]
		if slices.ContainsFunc(has, func(p permit) bool { return !slices.Contains(both, p) }) || (healthy && !slices.Equal(has, both)) {
			w.t.Fatalf("%s has %v of %s, and both declare %v", user.id(), has, owner.id(), both)
		}
		for event, met := range map[string]bool{"access": len(has) > 0, "exact access": healthy, "withdrawal": len(has) < before[[2]*sharer{user, owner}]} {
			if met {
				w.seen[event]++
			}
		}
	})
}

func (w *sharingWalk) eachPair(visit func(user, owner *sharer)) {
	for _, user := range w.tenants {
		for _, owner := range w.tenants {
			if user != owner {
				visit(user, owner)
			}
		}
	}
}
