// Package partial evaluates admission's CEL expressions on objects of which only some fields are known.
//
// An expression is compiled by the API server's own code. Reading a field that is not known is an error to CEL, so
// the expression has a value only if that value holds whatever the field is.
package partial

import (
	"encoding/json"
	"fmt"
	"strconv"
)

// Fields is an object of which some fields are known. A field that is known to be absent is nil, and one that is
// not known has no key. Any other value is Fields, Keys, a Lazy, or what JSON decodes to, with int64 for whole numbers.
type Fields map[string]any

// Keys is a map of which only the keys are known.
type Keys struct {
	Has           func(key string) bool
	MayHaveOthers bool
}

// withheld is the value of one of Keys.
type withheld struct{}

// Lazy is a value that is worked out only if an expression reads it. It must cache its result.
type Lazy func() any

// Shape says which fields of an object are known. A nil Shape stands for a value that is known whole.
type Shape map[string]Shape

// Known returns a shape with further fields that are known whole.
func (s Shape) Known(fields ...string) Shape {
	for _, field := range fields {
		s[field] = nil
	}
	return s
}

// Of returns what is known of a decoded JSON value. The shape of a list is that of its items.
func (s Shape) Of(value any) any {
	if s == nil {
		return value
	}
	switch whole := value.(type) {
	case map[string]any:
		known := make(Fields, len(s))
		for field, inner := range s {
			known[field] = inner.Of(whole[field])
		}
		return known
	case []any:
		items := make([]any, len(whole))
		for i, item := range whole {
			items[i] = s.Of(item)
		}
		return items
	}
	return value
}

// Strings returns labels or the like as JSON has them, which is not at all if there are none.
func Strings(pairs map[string]string) any {
	if len(pairs) == 0 {
		return nil
	}
	decoded := make(map[string]any, len(pairs))
	for key, value := range pairs {
		decoded[key] = value
	}
	return decoded
}

// List returns strings as JSON has them, which is not at all if there are none.
func List(items ...string) any {
	if len(items) == 0 {
		return nil
	}
	decoded := make([]any, len(items))
	for i, item := range items {
		decoded[i] = item
	}
	return decoded
}

// field returns a field of Fields, Keys or a map, and whether it is known.
func field(object any, name string) (value any, known bool) {
	switch fields := object.(type) {
	case Fields:
		value, known = fields[name]
	case map[string]any:
		value, known = fields[name], true
	case Keys:
		if fields.Has(name) {
			return withheld{}, true
		}
		return nil, !fields.MayHaveOthers
	default:
		return nil, true
	}
	if lazy, ok := value.(Lazy); ok {
		value = lazy()
	}
	return value, known
}

// describe appends what is found at a path, in each item of the lists on the way. An object at the end of the path
// is only marked as present, unless whole is set.
func describe(text []byte, value any, path []string, whole bool) []byte {
	switch typed := value.(type) {
	case []any:
		text = append(text, '[')
		for _, item := range typed {
			text = describe(text, item, path, whole)
		}
		return append(text, ']')
	case Fields, Keys, map[string]any:
		if len(path) > 0 {
			if inner, known := field(value, path[0]); known {
				return describe(append(text, '.'), inner, path[1:], whole)
			}
			return append(text, '?')
		}
		if known, ok := value.(map[string]any); ok && whole {
			// What JSON decodes to can be encoded again.
			encoded, _ := json.Marshal(known)
			return append(text, encoded...)
		}
		return append(text, '{')
	case string:
		return strconv.AppendQuote(text, typed)
	}
	return fmt.Append(text, value, ",")
}
