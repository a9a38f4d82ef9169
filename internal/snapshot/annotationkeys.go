package snapshot

import (
	"crypto/sha256"
	"encoding/hex"
)

// AnnotationKeys says which annotations a template has, for the policies that ask. It holds a digest of each key, as
// annotations can hold anything.
type AnnotationKeys struct {
	digests Names
}

// NewAnnotationKeys takes results of DigestOfKey.
func NewAnnotationKeys(digests ...string) AnnotationKeys { return AnnotationKeys{NewNames(digests...)} }

// DigestOfKey returns what stands for an annotation's key.
func DigestOfKey(key string) string {
	sum := sha256.Sum256([]byte(key))
	return hex.EncodeToString(sum[:6])
}

// Has reports whether there is an annotation with the key.
func (k AnnotationKeys) Has(key string) bool { return k.digests.Has(DigestOfKey(key)) }

// Empty reports whether there is no annotation.
func (k AnnotationKeys) Empty() bool { return k.digests.Empty() }

// With returns the keys and one more.
func (k AnnotationKeys) With(key string) AnnotationKeys {
	return NewAnnotationKeys(append(k.digests.List(), DigestOfKey(key))...)
}
