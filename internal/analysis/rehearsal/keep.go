package rehearsal

import (
	"slices"

	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
)

// rehearsed is a finished search, kept for the next evaluation of the same model.
type rehearsed struct {
	pdbs       *model.PDBs
	waves      map[*model.Pool][]wave
	waveLimits map[*model.Pool]int
	// parts holds the stages of each part, under its first pool.
	parts map[*model.Pool][]*shown
}

func (s *search) remember(parts [][]*stage) {
	last := &rehearsed{pdbs: s.pdbs, waves: s.waves, waveLimits: s.waveLimits(), parts: map[*model.Pool][]*shown{}}
	for _, stages := range parts {
		first := stages[0].pools[0]
		for _, st := range stages {
			last.parts[first] = append(last.parts[first], st.shown)
		}
	}
	s.last.Store(last)
}

// keep takes over the stages of each part, up to the first in which a PDB that has changed may have a say.
func (s *search) keep(parts [][]*stage) {
	last := s.last.Load()
	if last == nil {
		return
	}
	changed := s.pdbs.ChangedSince(last.pdbs)
	s.keepProbes(last, changed)
	sameWave := func(a, b wave) bool {
		samePDB := a.pdb == nil && b.pdb == nil || a.pdb != nil && b.pdb != nil && a.pdb.ID == b.pdb.ID && !changed.Has(a.pdb.ID)
		return samePDB && a.whole == b.whole && slices.Equal(a.nodes, b.nodes)
	}
	otherWaves := func(pool *model.Pool) bool {
		return last.waveLimits[pool] != s.waveLimits()[pool] || !slices.EqualFunc(last.waves[pool], s.waves[pool], sameWave)
	}
	for _, stages := range parts {
		earlier := last.parts[stages[0].pools[0]]
		for i, was := range earlier[:min(len(earlier), len(stages))] {
			if !slices.Equal(was.pools, stages[i].pools) || was.consulted.Meets(changed) || slices.ContainsFunc(was.pools, otherWaves) {
				break
			}
			stages[i] = &stage{search: s, shown: was, kept: true}
		}
	}
}

// keepProbes does not depend on the stages, as each probe begins with the settled cluster.
func (s *search) keepProbes(last *rehearsed, changed model.TemplateSet) {
	s.keptProbes = map[waveKey]probed{}
	for _, stages := range last.parts {
		for _, was := range stages {
			for key, p := range was.probes {
				if !p.consulted.Meets(changed) {
					p.harms = s.inPresentTerms(p.harms)
					s.keptProbes[key] = p
				}
			}
		}
	}
}

// inPresentTerms points the harms of an earlier search at this search's PDBs, as harms are compared by address.
func (s *search) inPresentTerms(harms []harm) []harm {
	harms = slices.Clone(harms)
	for i := range harms {
		if obstacle := &harms[i].obstacle; obstacle.PDB != nil {
			obstacle.PDB = s.pdbs.Of(s.model.Templates[obstacle.PDB.ID]).First
		}
	}
	return harms
}
