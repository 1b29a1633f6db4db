package validate

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/valyala/fastjson"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/schedlint/schedlint/internal/quantity"
)

func (r *Reading) fillQuantity(value *fastjson.Value, into *resource.Quantity) bool {
	if value.Type() != fastjson.TypeString && value.Type() != fastjson.TypeNumber {
		return false
	}
	text := strings.TrimSpace(scalarText(value))
	amount, err := quantity.Parse(text)
	switch {
	case errors.Is(err, quantity.ErrRange):
		r.refuse(Fault{Class: OutOfRange, Doubtful: true, Message: fieldName(r.at) + " is far outside the range of a quantity"})
	case err != nil:
		r.refuse(badQuantity(fieldName(r.at), text))
	default:
		*into = amount
	}
	return true
}

// badQuantity suggests the suffix that was probably meant, as in 512MiB or 2GB.
func badQuantity(name, text string) Fault {
	fault := Fault{Message: fmt.Sprintf("%s is %q, which is no quantity; write a number with a suffix such as m, Mi or Gi", name, text)}
	number := strings.TrimRight(text, " BbKkMmGgTtIi")
	suffix := strings.TrimSuffix(strings.ToUpper(strings.TrimSpace(text[len(number):])), "B")
	if _, err := strconv.ParseFloat(number, 64); err != nil || strings.HasSuffix(name, "cpu") {
		return fault
	}
	if unit := strings.TrimSuffix(suffix, "I"); len(unit) == 1 && strings.ContainsAny(unit, "KMGT") {
		fault.Written, fault.Meant = text, number+unit+"i"
		fault.Message = fmt.Sprintf("%s is %q, which is no quantity; did you mean %q?", name, text, fault.Meant)
	}
	return fault
}
