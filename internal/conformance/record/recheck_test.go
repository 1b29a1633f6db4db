//go:build conformance

package record

import (
	"flag"
	"testing"

	"github.com/schedlint/schedlint/internal/conformance"
)

var recorded = flag.String("recorded", "../../../fixtures/recorded", "the folder of cases to record again")

// TestRecorderRepeatsKnownCases checks the recorder itself: a case that ends
// the same way in every order must end that way again.
func TestRecorderRepeatsKnownCases(t *testing.T) {
	folders, err := conformance.Find(*recorded)
	if err != nil || len(folders) == 0 {
		t.Fatalf("no cases in %s: %v", *recorded, err)
	}
	plane, err := Start(t.Context(), DefaultScoring)
	if err != nil {
		t.Fatal(err)
	}
	defer func() {
		t.Logf("%d cases, %v of processor time, abandoned attempts: %q", len(folders), plane.Stop(), plane.Abandoned)
	}()
	for _, folder := range folders {
		c, known, err := conformance.Read(folder)
		if err != nil {
			t.Fatal(err)
		}
		if known.OneOrder || known.Outcome == conformance.OrderDependent {
			continue
		}
		fresh, err := plane.Record(t.Context(), c)
		if err != nil {
			t.Errorf("%s: %v", folder, err)
			continue
		}
		if healthy := string(conformance.Healthy); (fresh.Summary() == healthy) != (known.Summary() == healthy) {
			t.Errorf("%s: now %s, before %s", folder, fresh.Summary(), known.Summary())
		}
		for key, before := range known.Workloads {
			now := fresh.Workloads[key]
			same := now.Verdict == before.Verdict && now.Wanted == before.Wanted && now.Placed == before.Placed && now.Rollout == before.Rollout
			// Among several workloads the order may pick the loser.
			if !same && len(known.Workloads) == 1 && known.Outcome == "" {
				t.Errorf("%s: %s is now %+v, before %+v", folder, key, now, before)
			} else if !same {
				t.Logf("%s: in this order %s is %+v, before %+v", folder, key, now, before)
			}
		}
	}
}
