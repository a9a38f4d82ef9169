package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"upgradereadiness.dev/operator/api/v1alpha1"
	"upgradereadiness.dev/operator/internal/collect/eks"
	"upgradereadiness.dev/operator/internal/collect/live"
	"upgradereadiness.dev/operator/internal/engine/platforms"
	"upgradereadiness.dev/operator/internal/engine/validate"
	eksplatform "upgradereadiness.dev/operator/internal/platform/eks"
	"upgradereadiness.dev/operator/internal/releases"
	"upgradereadiness.dev/operator/internal/snapshot"
	"upgradereadiness.dev/operator/internal/snapshot/catalog"
)

// optIns are what is read or kept only on request, most of it because it needs permissions of its own.
type optIns struct {
	kubelets   bool
	helm       bool
	eks        v1alpha1.EKSCluster
	eksOptions eks.Options
	// editable keeps the manifests that a what-if patches. editedOnly is nil unless all of its objects are known beforehand.
	editable   bool
	editedOnly []snapshot.Ref
	// queries are what the custom checks read.
	queries []*snapshot.Query
}

func (o *optIns) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&o.helm, "scan-helm-releases", false, "Look for removed APIs in Helm's stored releases too, which takes the right to list Secrets")
	flags.BoolVar(&o.kubelets, "scan-kubelet-metrics", false, "Ask each kubelet for its cgroup version, through the API server, which takes the right to get nodes/proxy")
	flags.StringVar(&o.eks.ClusterName, "eks-cluster", "", "Read the managed node groups of the EKS cluster of this `name`")
	flags.StringVar(&o.eks.Region, "eks-region", "", "The EKS cluster's AWS `region`. The default is the AWS SDK's")
	flags.BoolVar(&o.eksOptions.InstanceMetadata, "eks-instance-metadata", false, "Let the AWS SDK fall back on the EC2 instance's role")
}

// eksCluster lays the flags over a spec's setting. It returns nil if neither names a cluster.
func (o *optIns) eksCluster(ctx context.Context, inSpec *v1alpha1.EKSCluster) (*v1alpha1.EKSCluster, error) {
	if o.eks == (v1alpha1.EKSCluster{}) {
		return inSpec, nil
	}
	chosen := o.eks
	if inSpec != nil {
		chosen = v1alpha1.EKSCluster{ClusterName: cmp.Or(chosen.ClusterName, inSpec.ClusterName), Region: cmp.Or(chosen.Region, inSpec.Region)}
	}
	if chosen.ClusterName == "" {
		return nil, errors.New("--eks-region needs --eks-cluster")
	}
	if err := validate.Spec(ctx, &v1alpha1.UpgradeReadinessSpec{TargetVersion: releases.Newest().String(), EKS: &chosen}); err != nil {
		return nil, fmt.Errorf("--eks-cluster or --eks-region: %w", err)
	}
	return &chosen, nil
}

// readLive reads the cluster, and beside it the node groups of target if that is not nil. It hands each trimmed
// object to keep, which may be nil.
func (p *plugin) readLive(ctx context.Context, sources optIns, target *v1alpha1.EKSCluster, progress *progressLine,
	keep func(snapshot.Kind, catalog.Object) error,
) (cluster *snapshot.Snapshot, name string, err error) {
	config, name, err := p.connect()
	if err != nil {
		return nil, "", err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	answers := make(chan eks.Answer, 1)
	if target != nil {
		go func() { answers <- eks.Read(ctx, *target, sources.eksOptions) }()
	}
	progress.show("Reading the cluster")
	options := live.Options{Catalog: platforms.All.Catalog, Helm: sources.helm, Queries: sources.queries, Progress: progress.reading, Object: keep}
	options.Editable, options.EditedOnly = sources.editable, sources.editedOnly
	if sources.kubelets {
		options.Kubelets = live.KubeletsByProxy
	}
	cluster, err = live.Read(ctx, config, options)
	if err != nil || target == nil {
		return cluster, name, err
	}
	progress.show("Reading the node groups from EKS")
	answer := <-answers
	if keep != nil {
		if err := answer.Save(keep); err != nil {
			return nil, "", err
		}
	}
	return answer.Attach(cluster), name, nil
}

// withNodeGroups asks EKS only if the spec names a cluster and the files do not already hold its answer. If they
// hold one and the spec names no cluster, spec.EKS is set to the files' cluster.
func (o *optIns) withNodeGroups(ctx context.Context, cluster *snapshot.Snapshot, spec *v1alpha1.UpgradeReadinessSpec) *snapshot.Snapshot {
	groups := eksplatform.NodeGroups.List(cluster)
	if spec.EKS == nil && len(groups) > 0 && groups[0].Cluster.ClusterName != "" {
		spec.EKS = new(groups[0].Cluster)
	}
	saved := cluster.Read(eksplatform.NodeGroups).State != snapshot.NotRequested
	if spec.EKS == nil || saved && (len(groups) == 0 || groups[0].Cluster.ClusterName == spec.EKS.ClusterName) {
		return cluster
	}
	return eks.Read(ctx, *spec.EKS, o.eksOptions).Attach(cluster)
}
