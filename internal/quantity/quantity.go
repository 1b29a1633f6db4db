// Package quantity parses resource amounts without the traps of
// resource.Quantity, where a huge exponent hangs the parser or a comparison,
// and a value past 64 bits reads as 0.
package quantity

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
)

const (
	maxLength   = 64
	maxExponent = 64
)

// ErrRange ends the error for an amount that may be well formed, but cannot be computed with.
var ErrRange = errors.New("is out of range")

// Parse returns an amount that is safe to compare and convert.
func Parse(text string) (resource.Quantity, error) {
	text = strings.TrimSpace(text)
	if len(text) > maxLength {
		return resource.Quantity{}, fmt.Errorf("an amount of %d characters %w", len(text), ErrRange)
	}
	if mark := strings.LastIndexAny(text, "eE"); mark >= 0 {
		// On overflow Atoi gives the largest int, which is refused as well.
		if exponent, _ := strconv.Atoi(text[mark+1:]); exponent > maxExponent || exponent < -maxExponent {
			return resource.Quantity{}, fmt.Errorf("%q %w", text, ErrRange)
		}
	}
	amount, err := resource.ParseQuantity(text)
	if err != nil {
		return resource.Quantity{}, fmt.Errorf("%q is not an amount; expected one such as 4, 500m or 16Gi", text)
	}
	if math.Abs(amount.AsApproximateFloat64()) > math.MaxInt64 {
		return resource.Quantity{}, fmt.Errorf("%q %w", text, ErrRange)
	}
	return amount, nil
}
