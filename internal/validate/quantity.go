package validate

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/valyala/fastjson"
	"k8s.io/apimachinery/pkg/api/resource"
)

// Past these, parsing or comparing a Quantity takes time without bound.
const (
	maxQuantityLength   = 100
	maxQuantityExponent = 100
)

// largestQuantity is where Kubernetes documents that a quantity is capped.
// Beyond it the library's integer value wraps around, and 1e19 becomes 0.
var largestQuantity = *resource.NewQuantity(math.MaxInt64, resource.DecimalSI)

func (r *Reading) fillQuantity(value *fastjson.Value, into *resource.Quantity) bool {
	if value.Type() != fastjson.TypeString && value.Type() != fastjson.TypeNumber {
		return false
	}
	text := strings.TrimSpace(scalarText(value))
	if isExtreme(text) {
		r.refuse(Fault{Message: fieldName(r.at) + " is far outside the range of a quantity"})
		return true
	}
	quantity, err := resource.ParseQuantity(text)
	if err != nil {
		r.refuse(badQuantity(fieldName(r.at), text))
		return true
	}
	if quantity.Cmp(largestQuantity) > 0 {
		quantity = largestQuantity
	}
	*into = quantity
	return true
}

func isExtreme(text string) bool {
	if len(text) > maxQuantityLength {
		return true
	}
	mark := strings.LastIndexAny(text, "eE")
	if mark < 0 {
		return false
	}
	exponent, _ := strconv.Atoi(text[mark+1:]) // 0 for a suffix such as Ei, the nearest int when too long
	return exponent > maxQuantityExponent || exponent < -maxQuantityExponent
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
