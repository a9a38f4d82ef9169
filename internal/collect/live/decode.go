package live

import (
	"upgradereadiness.dev/operator/internal/collect/live/wire"
	"upgradereadiness.dev/operator/internal/snapshot"
	"upgradereadiness.dev/operator/internal/snapshot/catalog"
)

const nodeStatusField, nodeImagesField = 3, 8

func reduceItem(reducer *catalog.Reducer, source *catalog.Source, id wire.Identity, item wire.Item) catalog.Reduced {
	if !item.Protobuf {
		return reducer.ReduceJSON(source, item.Data)
	}
	if source.Kind == snapshot.Nodes {
		// The list of images is most of a node, and is not kept.
		item.Data = wire.Without(item.Data, nodeStatusField, nodeImagesField)
	}
	object := source.New()
	if err := item.Decode(object); err != nil {
		return catalog.Unparsable(source, id.Namespace, id.Name, err)
	}
	return reducer.Reduce(source, object)
}

// listReducer returns reduceItem for the items of one list, in their order. Unless trimmed is set, a result may lack
// its trimmed object.
func listReducer(reducer *catalog.Reducer, source *catalog.Source, trimmed bool) func(wire.Identity, wire.Item) catalog.Reduced {
	if source.Kind == snapshot.Pods {
		return (&replicaReducer{reducer: reducer, source: source, trimmed: trimmed}).reduce
	}
	return func(id wire.Identity, item wire.Item) catalog.Reduced { return reduceItem(reducer, source, id, item) }
}
