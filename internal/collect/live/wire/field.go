package wire

import (
	"iter"

	"google.golang.org/protobuf/encoding/protowire"
)

// Field is one field of a protobuf message.
type Field struct {
	Number protowire.Number
	// Whole includes the tag. Content is that of a string, bytes or message field, and nil for any other.
	Whole, Content []byte
	// Value is that of an integer.
	Value uint64
}

// Fields yields the fields of a message, up to the first that is malformed.
func Fields(message []byte) iter.Seq[*Field] {
	return func(yield func(*Field) bool) {
		var field Field
		for rest := message; field.read(rest) && yield(&field); {
			rest = rest[len(field.Whole):]
		}
	}
}

func (f *Field) read(data []byte) bool {
	number, wireType, tagSize := protowire.ConsumeTag(data)
	if tagSize < 0 {
		return false
	}
	var size int
	switch f.Number, f.Content = number, nil; wireType {
	case protowire.BytesType:
		f.Content, size = protowire.ConsumeBytes(data[tagSize:])
	case protowire.VarintType:
		f.Value, size = protowire.ConsumeVarint(data[tagSize:])
	default:
		size = protowire.ConsumeFieldValue(number, wireType, data[tagSize:])
	}
	f.Whole = data[:tagSize+max(size, 0)]
	return size >= 0
}

func field(message []byte, number protowire.Number) []byte {
	_, content, _ := CutField(message, number)
	return content
}

// CutField returns the content of a protobuf message's string, bytes or message field, with the fields before and
// after it. Without such a field, the content is nil and before is the whole message.
func CutField(message []byte, want protowire.Number) (before, content, after []byte) {
	offset := 0
	for field := range Fields(message) {
		if field.Number == want && field.Content != nil {
			return message[:offset], field.Content, message[offset+len(field.Whole):]
		}
		offset += len(field.Whole)
	}
	return message, nil, nil
}

// Without returns a message in which the message at one field lacks another field.
func Without(message []byte, outer, inner protowire.Number) []byte {
	before, rest, after := CutField(message, outer)
	if rest == nil {
		return message
	}
	var kept []byte
	for field := range Fields(rest) {
		if rest = rest[len(field.Whole):]; field.Number != inner {
			kept = append(kept, field.Whole...)
		}
	}
	// What is malformed stays, for the decoder to report.
	kept = append(kept, rest...)
	copied := append(make([]byte, 0, len(before)+protowire.SizeTag(outer)+protowire.SizeBytes(len(kept))+len(after)), before...)
	return append(protowire.AppendBytes(protowire.AppendTag(copied, outer, protowire.BytesType), kept), after...)
}
