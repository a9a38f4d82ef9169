package wire

import (
	"bytes"
	"fmt"

	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// maxItemSize is far above what etcd stores. It keeps a corrupt length from exhausting memory.
const maxItemSize = 64 << 20

var protobufMagic = []byte("k8s\x00")

// Field numbers in Kubernetes' protobuf messages.
const (
	envelopeRaw = 2 // runtime.Unknown

	listMetadata = 1
	listItems    = 2

	objectMetadata          = 1
	metadataName            = 1
	metadataNamespace       = 3
	metadataResourceVersion = 6

	eventType    = 1
	eventObject  = 2
	extensionRaw = 1
)

// Item is one encoded object. Its Data is valid only during the call that it is passed to.
type Item struct {
	Data     []byte
	Protobuf bool
}

// Decode fills in a Kubernetes type. What it fills in shares no memory with the item.
func (i Item) Decode(into any) error {
	if !i.Protobuf {
		return utiljson.Unmarshal(i.Data, into)
	}
	message, ok := into.(interface{ Unmarshal([]byte) error })
	if !ok {
		return fmt.Errorf("%T cannot be read from protobuf", into)
	}
	return message.Unmarshal(i.Data)
}

// Identity is the part of an object's metadata that a watch needs.
type Identity struct {
	Namespace       string `json:"namespace"`
	Name            string `json:"name"`
	ResourceVersion string `json:"resourceVersion"`
}

// Identify reads an item's identity, which works even where the rest of it cannot be decoded.
func (i Item) Identify() (Identity, error) {
	if !i.Protobuf {
		var object struct {
			Metadata Identity `json:"metadata"`
		}
		err := i.Decode(&object)
		return object.Metadata, broken(err)
	}
	metadata := field(i.Data, objectMetadata)
	if metadata == nil {
		return Identity{}, fmt.Errorf("%w: an object has no metadata", ErrMalformed)
	}
	return Identity{
		Namespace:       string(field(metadata, metadataNamespace)),
		Name:            string(field(metadata, metadataName)),
		ResourceVersion: string(field(metadata, metadataResourceVersion)),
	}, nil
}

// unwrap takes an object that stands alone, and so has an envelope in protobuf.
func unwrap(data []byte, protobuf bool) (Item, error) {
	if !protobuf {
		return Item{Data: data}, nil
	}
	envelope, ok := bytes.CutPrefix(data, protobufMagic)
	if !ok {
		return Item{}, fmt.Errorf("%w: no protobuf envelope", ErrMalformed)
	}
	return Item{Data: field(envelope, envelopeRaw), Protobuf: true}, nil
}
