package partial

import (
	"reflect"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
)

// object presents Fields, Keys or a map to CEL, and tells the run what is read of it.
type object struct {
	value any
	path  *path
	run   *run
}

var _ traits.Mapper = (*object)(nil)

func (r *run) present(value any, at *path) ref.Val {
	switch typed := value.(type) {
	case Fields, Keys, map[string]any:
		return &object{value, at, r}
	case []any:
		items := make([]ref.Val, len(typed))
		for i, item := range typed {
			items[i] = r.present(item, at)
		}
		return types.NewRefValList(types.DefaultTypeAdapter, items)
	}
	return types.DefaultTypeAdapter.NativeToValue(value)
}

// Find implements traits.Mapper.
func (o *object) Find(key ref.Val) (ref.Val, bool) {
	name, ok := key.(types.String)
	if !ok {
		return nil, false
	}
	at := o.run.read(o.path.child(string(name)))
	switch value, known := field(o.value, string(name)); {
	case !known, value == (withheld{}):
		return o.run.unknown(at.String()), false
	case value == nil:
		return nil, false
	default:
		return o.run.present(value, at), true
	}
}

// Get implements traits.Indexer.
func (o *object) Get(key ref.Val) ref.Val {
	if value, _ := o.Find(key); value != nil {
		return value
	}
	return types.NewErr("no such key: %v", key)
}

// Contains implements traits.Container.
func (o *object) Contains(key ref.Val) ref.Val {
	if name, ok := key.(types.String); ok {
		if value, _ := field(o.value, string(name)); value == (withheld{}) {
			o.run.read(o.path.child(string(name)))
			return types.True
		}
	}
	value, found := o.Find(key)
	if types.IsError(value) {
		return value
	}
	return types.Bool(found)
}

// whole returns the object for an operation on all of its fields. CEL would not pass an error on from each of
// those, so if some field is not known the run's result is void.
func (o *object) whole() traits.Mapper {
	o.run.read(o.path.whole())
	known, ok := o.value.(map[string]any)
	if !ok {
		o.run.unknown(o.path.String())
		o.run.void = true
	}
	return types.NewStringInterfaceMap(types.DefaultTypeAdapter, known)
}

// Iterator implements traits.Iterable.
func (o *object) Iterator() traits.Iterator { return o.whole().Iterator() }

// Size implements traits.Sizer. CEL also asks for the size to work out a cost, as of "object != null".
func (o *object) Size() ref.Val {
	if !o.run.usesSizes {
		return types.IntOne
	}
	return o.whole().Size()
}

// IsZeroValue implements traits.Zeroer.
func (o *object) IsZeroValue() bool { return o.whole().Size() == types.IntZero }

// Equal implements ref.Val.
func (o *object) Equal(other ref.Val) ref.Val {
	if presented, ok := other.(*object); ok {
		other = presented.whole()
	}
	return o.whole().Equal(other)
}

// ConvertToNative implements ref.Val.
func (o *object) ConvertToNative(to reflect.Type) (any, error) { return o.whole().ConvertToNative(to) }

// ConvertToType implements ref.Val.
func (o *object) ConvertToType(to ref.Type) ref.Val {
	if to == types.TypeType {
		return types.MapType
	}
	return o.whole().ConvertToType(to)
}

// Type implements ref.Val.
func (o *object) Type() ref.Type { return types.MapType }

// Value implements ref.Val.
func (o *object) Value() any { return o.whole().Value() }
