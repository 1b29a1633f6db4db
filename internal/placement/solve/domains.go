package solve

import (
	"cmp"
	"slices"

	"github.com/schedlint/schedlint/internal/saturating"
)

// part is some of the nodes of one class.
type part struct {
	class int
	nodes int64
	// slots is how many of one group's pods each of them can take.
	slots int64
}

// domain is one domain of a topology, or for single nodes, several that are alike.
type domain struct {
	id     int32
	copies int64
	parts  []part
	// nodes and slots are those of one copy.
	nodes, slots int64
}

// domainsOf groups the parts by domain, and leaves out those in none.
func domainsOf(parts []part, topology *Topology) []domain {
	domains := make([]domain, 0, min(len(parts), cmp.Or(topology.Domains, len(parts))))
	position := make(map[int32]int)
	// The bounds call this for every group, so the domains' parts share one array.
	sizes, shared := make([]int, 0, 16), make([]part, len(parts))
	for _, p := range parts {
		id := topology.Domain[p.class]
		at, seen := position[id]
		switch {
		case id == NoDomain:
		case id == OwnDomain:
			shared[0] = part{p.class, 1, p.slots}
			domains, sizes = append(domains, domain{id: id, copies: p.nodes, parts: shared[:1:1]}), append(sizes, 0)
			shared = shared[1:]
		case seen:
			sizes[at]++
		default:
			position[id] = len(domains)
			domains, sizes = append(domains, domain{id: id, copies: 1}), append(sizes, 1)
		}
	}
	for at, size := range sizes {
		if size > 0 {
			domains[at].parts, shared = shared[:0:size], shared[size:]
		}
	}
	for _, p := range parts {
		if id := topology.Domain[p.class]; id >= 0 {
			d := &domains[position[id]]
			d.parts = append(d.parts, p)
		}
	}
	for i := range domains {
		domains[i].nodes, domains[i].slots = totals(domains[i].parts)
	}
	return domains
}

// holds reports whether nodes of the class can be in the domain.
func (d domain) holds(class int, topology *Topology) bool {
	if d.id == OwnDomain {
		return d.parts[0].class == class
	}
	return topology.Domain[class] == d.id
}

// roomiest returns the domain that has the most slots.
func roomiest(domains []domain) domain {
	return slices.MaxFunc(domains, func(a, b domain) int { return cmp.Compare(a.slots, b.slots) })
}

func totals(parts []part) (nodes, slots int64) {
	for _, p := range parts {
		nodes, slots = saturating.Add(nodes, p.nodes), saturating.AddMul(slots, p.nodes, p.slots)
	}
	return nodes, slots
}

// DomainsCounted returns how many domains a spread counts.
func (p *Problem) DomainsCounted(rule *Rule) int64 {
	return countDomains(domainsOf(p.whole(rule.Counted, nil), rule.Topology))
}

func countDomains(domains []domain) (count int64) {
	for _, d := range domains {
		count = saturating.Add(count, d.copies)
	}
	return count
}

func has(sorted []int, value int) bool {
	_, found := slices.BinarySearch(sorted, value)
	return found
}

// within reports whether all the classes are among some sorted ones.
func within(classes, sorted []int) bool {
	for _, class := range classes {
		if !has(sorted, class) {
			return false
		}
	}
	return true
}

// without returns a copy of the list that lacks one item.
func without[T any](list []T, at int) []T { return slices.Concat(list[:at], list[at+1:]) }
