package cli

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"upgradereadiness.dev/operator/internal/checks/checktest"
	"upgradereadiness.dev/operator/internal/collect/files"
	"upgradereadiness.dev/operator/internal/engine/platforms"
	"upgradereadiness.dev/operator/internal/snapshot"
)

func TestAFileIsReplacedWholeOrNotAtAll(t *testing.T) {
	writing := func(err error) func(io.Writer) error {
		return func(w io.Writer) error {
			must(io.WriteString(w, "new"))
			return err
		}
	}
	for _, links := range [][]string{nil, {"link"}, {"link", "link-to-link"}} {
		g := NewWithT(t)
		target := file(t, "cluster.jsonl", "old")
		path := target
		for _, name := range links {
			link := filepath.Join(filepath.Dir(target), name)
			g.Expect(os.Symlink(filepath.Base(path), link)).To(Succeed())
			path = link
		}
		g.Expect(replaceFile(path, writing(errors.New("the disk is full")))).To(MatchError("the disk is full"))
		g.Expect(os.ReadFile(target)).To(BeEquivalentTo("old"))
		g.Expect(replaceFile(path, writing(nil))).To(Succeed())
		g.Expect(os.ReadFile(target)).To(BeEquivalentTo("new"))

		g.Expect(os.Remove(target)).To(Succeed())
		g.Expect(replaceFile(path, writing(nil))).To(Succeed())
		g.Expect(os.ReadFile(target)).To(BeEquivalentTo("new"))
		g.Expect(os.ReadDir(filepath.Dir(target))).To(HaveLen(1 + len(links)))
	}
}

func TestASnapshotNeverTakesThePlaceOfABetterOne(t *testing.T) {
	g := NewWithT(t)
	whole := checktest.Of(checktest.Nodes(1))
	save := func(cluster checktest.Cluster) string {
		var out strings.Builder
		g.Expect(writeBuffered(&out, true, func(w io.Writer) error {
			_, err := new(files.Saver).Save(w, platforms.All.Catalog, cluster.Snapshot(t))
			return err
		})).To(Succeed())
		return file(t, "cluster.jsonl.gz", out.String())
	}
	poorer := whole.Without(snapshot.PodDisruptionBudgets)
	g.Expect(refuseLoss(poorer.Snapshot(t), save(whole))).To(MatchError(ContainSubstring("since it holds poddisruptionbudgets.policy")))
	g.Expect(refuseLoss(poorer.Snapshot(t), save(poorer))).To(Succeed())
	g.Expect(refuseLoss(whole.Snapshot(t), save(poorer))).To(Succeed())
	g.Expect(refuseLoss(poorer.Snapshot(t), "")).To(Succeed())
	g.Expect(refuseLoss(whole.Without(snapshot.Nodes, snapshot.Pods).Snapshot(t), "")).To(MatchError(HavePrefix("nothing was saved")))
}

type panicking struct{}

func (panicking) Read([]byte) (int, error) { panic("a fault") }

func TestAPanicIsAnErrorAndNoVerdict(t *testing.T) {
	var errOut strings.Builder
	exit := Run(t.Context(), []string{"check", "--target=1.31", "-f", "-"}, Streams{In: panicking{}, Out: io.Discard, ErrOut: &errOut})
	NewWithT(t).Expect(outcome{Exit: exit, ErrOut: errOut.String()}).To(And(HaveField("Exit", ExitFailed), HaveField("ErrOut", HavePrefix("error: the plugin crashed"))))
}
