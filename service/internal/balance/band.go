package balance

import (
	"math"
	"slices"
)

// band is the bytes that a broker should hold, both ends included.
type band struct{ low, high int64 }

func around(bytes, margin float64) band {
	// The slack keeps a rounding error from excluding an end that is a whole number.
	const slack = 1e-6
	return band{
		low:  int64(math.Ceil(bytes - margin - slack)),
		high: int64(math.Floor(bytes + margin + slack)),
	}
}

// distance is how far outside the band the bytes are.
func (b band) distance(bytes int64) int64 {
	return max(0, b.low-bytes, bytes-b.high)
}

// aim is a layout with a band for each broker. Only those of the open brokers count.
type aim struct {
	*layout
	bands []band
}

// aimAt gives every broker the same band.
func (l *layout) aimAt(b band) aim {
	return aim{l, slices.Repeat([]band{b}, len(l.brokers))}
}

func (a aim) outside(b int) int64 {
	return a.bands[b].distance(a.brokers[b].bytes)
}

// gaps adds up the bytes that brokers hold above their bands, and those that they lack below them.
func (a aim) gaps() (over, under int64) {
	for _, b := range a.open {
		over += max(0, a.brokers[b].bytes-a.bands[b].high)
		under += max(0, a.bands[b].low-a.brokers[b].bytes)
	}
	return over, under
}

func (a aim) reached() bool {
	over, under := a.gaps()
	return over == 0 && under == 0
}

// nearer is how much nearer to its band a broker comes by gaining the bytes.
func (a aim) nearer(b int, bytes int64) int64 {
	return a.outside(b) - a.bands[b].distance(a.brokers[b].bytes+bytes)
}

// gain is how much nearer to their bands two brokers come together when bytes pass between them.
func (a aim) gain(bytes int64, from, to int) int64 {
	return a.nearer(from, -bytes) + a.nearer(to, bytes)
}

// harmless reports whether a move is allowed, and takes neither broker out of its band or further from it.
func (a aim) harmless(p, from, to int) bool {
	bytes := a.partitions[p].bytes
	return a.nearer(from, -bytes) >= 0 && a.nearer(to, bytes) >= 0 && a.canMove(p, from, to)
}
