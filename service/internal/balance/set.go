package balance

import (
	"iter"
	"math/bits"
)

// set is a set of partitions, one bit each. Partitions are numbered by size, so a set is always sorted by size.
type set []uint64

func newSet(partitions int) set { return make(set, partitions/64+1) }

func (s set) has(p int) bool { return s[p/64]&(1<<(p%64)) != 0 }
func (s set) add(p int)      { s[p/64] |= 1 << (p % 64) }
func (s set) remove(p int)   { s[p/64] &^= 1 << (p % 64) }

// next returns the first member from start on, or end if there is none before end.
func (s set) next(start, end int) int {
	for p := start; p < end; p += 64 - p%64 {
		if rest := s[p/64] >> (p % 64); rest != 0 {
			return min(end, p+bits.TrailingZeros64(rest))
		}
	}
	return end
}

// between yields the members from start up to, but not including, end. The set may change meanwhile.
func (s set) between(start, end int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for p := s.next(start, end); p < end && yield(p); {
			p = s.next(p+1, end)
		}
	}
}

// previous returns the last member before end, or none if there is none from start on.
func (s set) previous(start, end int) int {
	for p := end - 1; p >= start; p -= p%64 + 1 {
		if rest := s[p/64] << (63 - p%64); rest != 0 {
			if last := p - bits.LeadingZeros64(rest); last >= start {
				return last
			}
			break
		}
	}
	return none
}
