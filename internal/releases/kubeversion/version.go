// Package kubeversion parses and compares Kubernetes versions as vendors and users spell them.
package kubeversion

import (
	"fmt"
	"strconv"
	"strings"
)

// Minor is a Kubernetes release line: 31 stands for 1.31. Everything that an upgrade changes, it changes at a minor.
// The zero value means "not known" or "never".
type Minor int

func (m Minor) String() string { return "1." + strconv.Itoa(int(m)) }

// MarshalText writes the release line as "1.31".
func (m Minor) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText reads anything that Parse does.
func (m *Minor) UnmarshalText(text []byte) (err error) {
	*m, err = Parse(string(text))
	return err
}

// Parse returns the release line of a version such as 1.31, v1.31.4, v1.31.4-eks-a5565ad or v1.31.4+k3s1. It is asked
// many times for each node, which is too often for a regular expression.
func Parse(version string) (Minor, error) {
	numbers, isOne := strings.CutPrefix(strings.TrimPrefix(version, "v"), "1.")
	if vendor := strings.IndexAny(numbers, "-+_"); vendor >= 0 {
		numbers = numbers[:vendor]
	}
	digits, patch, hasPatch := strings.Cut(numbers, ".")
	minor, _ := strconv.Atoi(digits) // Anything but a plain number comes out as other digits.
	badPatch := hasPatch && (patch == "" || strings.Trim(patch, "0123456789") != "")
	if !isOne || strconv.Itoa(minor) != digits || minor > 999 || badPatch || strings.Contains(version, "\n") {
		return 0, fmt.Errorf("%q is not a Kubernetes version such as 1.31 or v1.31.4", version)
	}
	return Minor(minor), nil
}
