package words

import "testing"

func TestWords(t *testing.T) {
	names := []string{"a", "b", "c"}
	for _, c := range []struct{ got, want string }{
		{Count(0, "record"), "0 records"},
		{Count(int32(1), "record"), "1 record"},
		{Count(int64(12_345), "record"), "12345 records"},
		{ListSome(nil, 2), ""},
		{ListSome(names, 3), "a, b, c"},
		{ListSome(names, 2), "a, b and 1 more"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
