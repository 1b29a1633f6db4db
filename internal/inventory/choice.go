package inventory

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Allows reports whether value is in the set.
func (c Choice) Allows(value string) bool {
	if c.Values != nil {
		return slices.Contains(c.Values, value)
	}
	if c.Above != nil || c.Below != nil {
		number, err := strconv.ParseInt(value, 10, 64)
		if err != nil || c.Above != nil && number <= *c.Above || c.Below != nil && number >= *c.Below {
			return false
		}
	}
	return !slices.Contains(c.Excluded, value)
}

// String spells the set to follow "is": "spot or on-demand", "above 2 and not 4".
func (c Choice) String() string {
	var parts []string
	if c.Values != nil {
		for _, value := range c.Values {
			if value == "" {
				value = `""`
			}
			parts = append(parts, value)
		}
		if c.Optional {
			parts = append(parts, "absent")
		}
		return strings.Join(parts, " or ")
	}
	if c.Above != nil {
		parts = append(parts, fmt.Sprint("above ", *c.Above))
	}
	if c.Below != nil {
		parts = append(parts, fmt.Sprint("below ", *c.Below))
	}
	if len(c.Excluded) > 0 {
		parts = append(parts, "not "+strings.Join(c.Excluded, " or "))
	}
	if len(parts) == 0 {
		return "set to any value"
	}
	return strings.Join(parts, " and ")
}

func (c Choice) intersect(other Choice) Choice {
	both := Choice{Optional: c.Optional && other.Optional}
	if c.Values == nil && other.Values != nil {
		c, other = other, c
	}
	if c.Values != nil {
		both.Values = []string{}
		seen := map[string]bool{}
		for _, value := range c.Values {
			if !seen[value] && other.Allows(value) {
				both.Values = append(both.Values, value)
			}
			seen[value] = true
		}
		return both
	}
	both.Excluded = slices.Compact(slices.Sorted(slices.Values(slices.Concat(c.Excluded, other.Excluded))))
	both.Above, both.Below = c.Above, c.Below
	if other.Above != nil && (c.Above == nil || *other.Above > *c.Above) {
		both.Above = other.Above
	}
	if other.Below != nil && (c.Below == nil || *other.Below < *c.Below) {
		both.Below = other.Below
	}
	return both
}

// empty reports that no node can meet the choice, not even by lacking the label.
func (c Choice) empty() bool {
	switch {
	case c.Optional:
		return false
	case c.Values != nil:
		return len(c.Values) == 0
	case c.Below == nil:
		return false
	}
	last := int64(-1) // a label's value cannot be negative
	if c.Above != nil {
		last = max(last, *c.Above)
	}
	for number := *c.Below; number > last && number-1 > last; number-- {
		if c.Allows(strconv.FormatInt(number-1, 10)) {
			return false
		}
	}
	return true
}
