package inventory

import (
	"bytes"
	"sync/atomic"
	"unique"
)

// Encoding keeps the bytes that stand for a part of a snapshot in lists. That part never changes, so they are made once.
type Encoding struct{ kept atomic.Pointer[encoded] }

type encoded struct {
	own    string
	common unique.Handle[string]
}

// Parts returns, in two parts, what encode gave when it was first called.
// The second begins at the separator, and is kept only once for all encodings that end alike.
func (e *Encoding) Parts(separator string, encode func() ([]byte, error)) (own, common string, err error) {
	kept := e.kept.Load()
	if kept == nil {
		data, err := encode()
		if err != nil {
			return "", "", err
		}
		cut := bytes.Index(data, []byte(separator))
		if cut < 0 || separator == "" {
			cut = len(data)
		}
		kept = &encoded{own: string(data[:cut]), common: unique.Make(string(data[cut:]))}
		e.kept.Store(kept)
	}
	return kept.own, kept.common.Value(), nil
}
