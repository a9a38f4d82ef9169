package kubeversion

import "testing"

func TestParse(t *testing.T) {
	for version, want := range map[string]Minor{
		"1.31": 31, "v1.31": 31, "1.30.4": 30, "v1.31.4-eks-a5565ad": 31, "v1.29.3+k3s1": 29, "v1.32.1-gke.1200": 32,
	} {
		if got, err := Parse(version); err != nil || got != want {
			t.Errorf("Parse(%q) = %v, %v; want %v", version, got, err, want)
		}
	}
	for _, version := range []string{"", "1", "2.1", "latest", "1.031", "1.31.x", "1.31.", "1.31.4.5", "1.31.4x4", "1.", "1.-3", "1.31-a\nb", " 1.31", "1.99999999999999999999"} {
		if got, err := Parse(version); err == nil {
			t.Errorf("Parse(%q) = %v; want an error", version, got)
		}
	}
}
