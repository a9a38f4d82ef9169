// Package kubeversion parses and compares Kubernetes versions as vendors and users spell them.
package kubeversion

import (
	"fmt"
	"regexp"
	"strconv"
	"sync/atomic"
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

var spelling = regexp.MustCompile(`^v?1\.(0|[1-9][0-9]{0,2})(\.[0-9]+)?([-+_].*)?$`)

type parsed struct {
	version string
	minor   Minor
}

// lastParsed saves most of the work, as thousands of nodes have one version.
var lastParsed atomic.Pointer[parsed]

// Parse returns the release line of a version such as 1.31, v1.31.4, v1.31.4-eks-a5565ad or v1.31.4+k3s1.
func Parse(version string) (Minor, error) {
	if last := lastParsed.Load(); last != nil && last.version == version {
		return last.minor, nil
	}
	match := spelling.FindStringSubmatch(version)
	if match == nil {
		return 0, fmt.Errorf("%q is not a Kubernetes version such as 1.31 or v1.31.4", version)
	}
	minor, _ := strconv.Atoi(match[1]) // The pattern admits only digits.
	lastParsed.Store(&parsed{version, Minor(minor)})
	return Minor(minor), nil
}
