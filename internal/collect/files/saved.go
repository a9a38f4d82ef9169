package files

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"upgradereadiness.dev/operator/internal/collect/files/scan"
	"upgradereadiness.dev/operator/internal/collect/files/walk"
	"upgradereadiness.dev/operator/internal/snapshot"
	"upgradereadiness.dev/operator/internal/snapshot/catalog"
)

const (
	headerKind = "Snapshot"
	// formatVersion is raised only when an older release would misread a newer file. Every release opens the older ones.
	formatVersion = 1
	// trimming is raised when objects keep more fields, so that a field missing from an older file is not taken as unset.
	trimming = 3
)

// header is the first line of a saved snapshot. Each further line is a trimmed object.
type header struct {
	APIVersion    string    `json:"apiVersion"`
	Kind          string    `json:"kind"`
	FormatVersion int       `json:"formatVersion"`
	Trimming      int       `json:"trimming,omitempty"`
	Time          time.Time `json:"time"`
	ServerVersion string    `json:"serverVersion"`
	// Objects is the number of lines that follow, by which a file that was cut short is known.
	Objects int                      `json:"objects"`
	Reads   map[string]snapshot.Read `json:"reads"`
	// CustomChecks says what was read for custom checks. Any other cannot be answered from the snapshot.
	CustomChecks []savedAnswer `json:"customChecks,omitempty"`
}

func isHeader(t scan.Type) bool {
	group, _, _ := strings.Cut(catalog.PseudoAPIVersion, "/")
	return t.Kind == headerKind && strings.HasPrefix(t.APIVersion, group+"/")
}

func (c *collector) startSaved(object scan.Object) error {
	var format struct {
		Version int `json:"formatVersion"`
	}
	_ = json.Unmarshal(object.JSON, &format) // A newer format may differ in every other field. Errors are reported below.
	saved := &header{}
	switch err := json.Unmarshal(object.JSON, saved); {
	case c.saved != nil:
		return scan.ErrorAt(object.Line, "a second saved snapshot; check one at a time")
	case format.Version > formatVersion:
		return scan.ErrorAt(object.Line, "the snapshot has format %d, and this plugin reads up to %d; upgrade the plugin", format.Version, formatVersion)
	case err != nil:
		return scan.ErrorAt(object.Line, "the snapshot's header is damaged: %w", err)
	case format.Version < 1, saved.Time.IsZero(), saved.Reads == nil, saved.Objects < 0:
		return scan.ErrorAt(object.Line, "the snapshot's header is damaged: it lacks its formatVersion, time or reads")
	}
	c.saved, c.unseen = saved, saved.Objects
	return nil
}

func (c *collector) endSaved() error {
	if c.unseen > 0 {
		return fmt.Errorf("the snapshot is cut short: it ends after %d of its %d objects", c.saved.Objects-c.unseen, c.saved.Objects)
	}
	return nil
}

// SavedReads returns how each kind was read for the snapshot in a file, or nil if there is no such snapshot.
func SavedReads(path string) map[string]snapshot.Read {
	var finder headerFinder
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		_ = walk.Path(path, &finder) // What cannot be read is no snapshot.
	}
	return finder.Reads
}

type headerFinder struct {
	everyFile
	header
}

func (f *headerFinder) File(_ string, content io.Reader) error {
	return json.NewDecoder(io.LimitReader(content, maxSettingsBytes)).Decode(&f.header)
}

// Saver gathers trimmed objects for a saved snapshot. The zero value is ready.
type Saver struct {
	// Queries are those of the custom checks whose objects are saved too.
	Queries []*snapshot.Query

	kinds map[string]*scan.Spool
}

// Add keeps an object that the catalog has trimmed.
func (s *Saver) Add(kind snapshot.Kind, trimmed catalog.Object) error {
	text, err := json.Marshal(trimmed)
	if err != nil {
		return fmt.Errorf("saving %s %s: %w", kind, trimmed.GetName(), err)
	}
	if s.kinds[kind.String()] == nil {
		if s.kinds == nil {
			s.kinds = map[string]*scan.Spool{}
		}
		s.kinds[kind.String()] = &scan.Spool{}
	}
	s.kinds[kind.String()].Add(0, text)
	return nil
}

// Save writes the objects under a header that says how the snapshot was read. What a kind gave before it
// failed is left out, as it is from the snapshot.
func (s *Saver) Save(w io.Writer, read *catalog.Catalog, cluster *snapshot.Snapshot) (objects int, err error) {
	saved := header{
		APIVersion: catalog.PseudoAPIVersion, Kind: headerKind, FormatVersion: formatVersion, Trimming: trimming,
		Time: cluster.Now.UTC(), ServerVersion: cluster.Version, Reads: map[string]snapshot.Read{},
	}
	for _, source := range read.Sources {
		saved.Reads[source.Kind.String()] = cluster.Read(source.Kind)
	}
	kinds := slices.DeleteFunc(slices.Sorted(maps.Keys(s.kinds)), func(kind string) bool {
		read := cluster.Read(snapshot.Named(kind))
		return !read.OK() && read.State != snapshot.Partial
	})
	answers, custom := savedAnswers(cluster, s.Queries)
	saved.CustomChecks, saved.Objects = answers, len(custom)
	for _, kind := range kinds {
		saved.Objects += s.kinds[kind].Len()
	}
	err = json.NewEncoder(w).Encode(saved)
	for i := 0; i < len(kinds) && err == nil; i++ {
		err = s.kinds[kinds[i]].Each(func(_ int, object []byte) error {
			_, err := w.Write(append(object, '\n'))
			return err
		})
	}
	for i := 0; i < len(custom) && err == nil; i++ {
		err = json.NewEncoder(w).Encode(custom[i])
	}
	return saved.Objects, err
}
