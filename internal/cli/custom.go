package cli

import (
	"context"
	"fmt"

	"upgradereadiness.dev/operator/api/v1alpha1"
	"upgradereadiness.dev/operator/internal/analysis/expression"
	"upgradereadiness.dev/operator/internal/collect/files"
	"upgradereadiness.dev/operator/internal/finding/phrase"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// withQueries adds what the chosen spec's custom checks read. If chosen is nil, the spec is looked for among the files.
func (c *input) withQueries(ctx context.Context, options files.Options, chosen *v1alpha1.UpgradeReadiness) files.Options {
	if chosen != nil {
		options.Queries = expression.Queries(&chosen.Spec)
		return options
	}
	options.QueriesOf = func(found []files.Document) []*snapshot.Query {
		for _, document := range found {
			if c.from != "" && document.Name == c.from {
				found = []files.Document{document}
			}
		}
		// More than one, or an invalid one, is refused once the files are read.
		if len(found) == 1 {
			// A copy takes the notes, which come again when the spec is really read.
			aside := *c
			if readiness, err := aside.readinessFrom(ctx, found[0]); err == nil {
				return expression.Queries(&readiness.Spec)
			}
		}
		return nil
	}
	return options
}

// forReadiness returns the sources with what the UpgradeReadiness in a file needs: its custom checks' objects, and EKS.
func (p *plugin) forReadiness(ctx context.Context, sources optIns, path string) (optIns, error) {
	if path == "" {
		return sources, nil
	}
	readiness, err := (&input{plugin: p, optIns: sources, readinessPath: path}).readinessFromFlags(ctx)
	if err != nil {
		return sources, err
	}
	if sources.queries = expression.Queries(&readiness.Spec); readiness.Spec.EKS != nil {
		sources.eks = *readiness.Spec.EKS
	}
	return sources, nil
}

func (p *plugin) warnOfUnanswered(cluster *snapshot.Snapshot, queries []*snapshot.Query) {
	for _, query := range queries {
		if answer := cluster.AnswerTo(query); !answer.OK() {
			fmt.Fprintf(p.ErrOut, "warning: %s could not be read for a custom check, which the snapshot records: %s\n", query.Kind, phrase.Inert(answer.Cause))
		}
	}
}
