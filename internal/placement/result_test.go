package placement_test

import (
	"testing"

	"github.com/schedlint/schedlint/internal/placement/proof"
)

func TestFollowersOfAFailure(t *testing.T) {
	nodes := pools(`- {name: a, count: 3, allocatable: {cpu: "4"}}`)
	huge := app("Deployment", "huge", "", cpu("5"), "")
	waiting := app("Deployment", "first", "", "", join(hostname, "huge")) + app("Deployment", "second", "", "", join(hostname, "huge"))
	r := place(t, nodes, huge+waiting+app("Deployment", "other", "", "", ""))
	leader, other := r.Outcomes[0], r.Outcomes[3]

	const want = "Deployment default/first and Deployment default/second"
	if got := proof.Names(r.Followers(leader)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got := proof.Names(r.Followers(leader, other, leader)); got != want {
		t.Errorf("with a leader named twice, got %s, want %s", got, want)
	}
	if got := r.Followers(other); len(got) > 0 {
		t.Errorf("a workload that fits has the followers %v", got)
	}
	for _, o := range r.Outcomes {
		if r.Of(o.Workload) != o {
			t.Errorf("%s has another's outcome", o.Workload)
		}
	}
}
