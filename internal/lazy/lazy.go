// Package lazy keeps work out of start-up, which every run and every worker pays for.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp compiles an expression when it is first needed.
func Regexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
