package offsetfile

import (
	"bytes"
	"fmt"
	"unicode/utf8"
)

const asBinary = "send its bytes as the whole body, with curl as --data-binary @FILE"

// whatElse says what was sent in place of an offsets file, as far as its bytes tell.
func whatElse(data []byte) error {
	starts := func(prefix string) bool { return bytes.HasPrefix(data, []byte(prefix)) }
	holds := func(part string) bool { return bytes.Contains(data, []byte(part)) }
	namesMap := holds("java.util.HashMap")
	switch {
	case starts(javaStream[:2]) && !holds("\x00"):
		return fmt.Errorf("%w: its zero bytes are gone, as curl -d leaves a file; %s", ErrDamaged, asBinary)
	case starts(javaStream) && holds("\x00\r\nloadFactor"):
		return fmt.Errorf("%w: its line endings were converted, as by a terminal or a copy in text mode; copy it again as binary", ErrDamaged)
	case starts(javaStream):
		return fmt.Errorf("%w: it is a serialised Java object, but not the HashMap that a worker writes; %s", ErrForeign, sendTheFile)
	case holds(mapClass):
		return fmt.Errorf("%w: there is one inside it, as in a form upload or a tar archive; %s", ErrForeign, asBinary)
	case namesMap && holds("loadFactor") && holds("\x00\x05sr"):
		return fmt.Errorf("%w: it was converted as text, as by an editor or a shell's pipe; copy it again as binary, and %s", ErrDamaged, asBinary)
	case starts("rO0AB"):
		return fmt.Errorf("%w: it is in base64; decode it, and %s", ErrForeign, asBinary)
	case starts("\x1f\x8b") || starts("PK\x03\x04"):
		return fmt.Errorf("%w: it is compressed; unpack it, and %s", ErrForeign, asBinary)
	case holds("offset.storage.") || holds("bootstrap.servers"):
		return fmt.Errorf("%w: it is a worker's config; %s", ErrForeign, sendTheFile)
	case starts("{") || starts("["):
		return fmt.Errorf("%w: it looks like JSON; %s, or give offsets in Connect's own form to reset_connector_offsets", ErrForeign, sendTheFile)
	case utf8.Valid(data) && !holds("\x00"):
		return fmt.Errorf("%w: it is text; %s, with curl as --data-binary @FILE, and mind the @", ErrForeign, sendTheFile)
	}
	return fmt.Errorf("%w: it does not start as Java's serialisation does; %s", ErrForeign, sendTheFile)
}
