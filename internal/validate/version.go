package validate

import (
	"strconv"

	utilversion "k8s.io/apimachinery/pkg/util/version"
)

// BuiltInMinor is the minor version of Kubernetes that the built-in types describe.
const BuiltInMinor = 37

// Version is the Kubernetes version whose rules apply.
type Version struct {
	// Minor is the 34 of 1.34.
	Minor int
	// Assumed is set when nobody declared it, so the cluster may be newer.
	Assumed bool
}

// ParseVersion reads versions such as 1.34 and v1.34.3-eks-1. For any other
// text it assumes the version of the built-in types.
func ParseVersion(text string) Version {
	parsed, err := utilversion.ParseGeneric(text)
	if err != nil || parsed.Major() != 1 {
		return Version{Minor: BuiltInMinor, Assumed: true}
	}
	return Version{Minor: int(parsed.Minor())}
}

func (v Version) String() string { return "1." + strconv.Itoa(v.Minor) }
