package pdb

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"upgradereadiness.dev/operator/internal/snapshot"
)

func TestTheThresholdDecidesAsTheEvictionAPIDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		few := rapid.Int32Range(0, 4)
		b := &Budget{
			PodDisruptionBudget: &snapshot.PodDisruptionBudget{AlwaysAllow: rapid.Bool().Draw(t, "AlwaysAllow")},
			Expected:            few.Draw(t, "expected"), Desired: rapid.OneOf(few, rapid.Just[int32](math.MaxInt32)).Draw(t, "desired"),
			Awaited: few.Draw(t, "awaited"), NoScale: rapid.SampledFrom([]string{"", "", "no scale"}).Draw(t, "NoScale"),
		}
		for present := range int32(7) {
			healthy := present + b.Awaited
			disruptionAllowed := b.NoScale == "" && b.Expected > 0 && healthy > b.Desired
			unreadyMayGo := b.AlwaysAllow || b.NoScale == "" && b.Desired > 0 && healthy >= b.Desired
			if ready, unready := b.Allows(true, present), b.Allows(false, present); ready != disruptionAllowed || unready != (disruptionAllowed || unreadyMayGo) {
				t.Fatalf("with %d healthy it lets a ready pod go: %t, and an unready one: %t", present, ready, unready)
			}
		}
	})
}
