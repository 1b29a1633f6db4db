package explain

import (
	"math"
	"strconv"

	"github.com/schedlint/schedlint/internal/placement/layout"
	"github.com/schedlint/schedlint/internal/placement/proof"
)

// Count is a number that may be Unbounded, which JSON spells null.
type Count int64

// Unbounded is as many as are needed, or an amount that is not checked.
const Unbounded Count = math.MaxInt64

// countOf reads one of the engine's counts, where endless may be a little less than layout.Endless.
func countOf(n int64) Count {
	if n >= layout.Endless/2 {
		return Unbounded
	}
	return Count(n)
}

func (c Count) String() string {
	if c == Unbounded {
		return "any"
	}
	return strconv.FormatInt(int64(c), 10)
}

// Of spells "3 pods", or "any number of pods".
func (c Count) Of(noun string) string { return proof.Count(int64(c), noun) }

// MarshalJSON implements json.Marshaler.
func (c Count) MarshalJSON() ([]byte, error) {
	if c == Unbounded {
		return []byte("null"), nil
	}
	return strconv.AppendInt(nil, int64(c), 10), nil
}
