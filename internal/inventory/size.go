package inventory

import "github.com/schedlint/schedlint/internal/words"

// MostNodes returns the pools' size at their largest, which may be Unbounded.
func MostNodes(pools []*Pool) int {
	total := 0
	for _, pool := range pools {
		total += min(pool.Max, Unbounded-total)
	}
	return total
}

// CountNodes spells a size: "3 nodes", or "any number of nodes".
func CountNodes(size int) string {
	if size < Unbounded {
		return words.Count(size, "node")
	}
	return "any number of nodes"
}

// ByName returns the pools as reports list them: those of one name together,
// in the order in which the names first appear.
func (c *Cluster) ByName() [][]*Pool {
	var named [][]*Pool
	position := map[string]int{}
	for _, pool := range c.Pools {
		at, known := position[pool.Name]
		if !known {
			at, position[pool.Name], named = len(named), len(named), append(named, nil)
		}
		named[at] = append(named[at], pool)
	}
	return named
}
