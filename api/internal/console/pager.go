package console

import "strconv"

// pager leads to the other pages of a list. The zero value is that of a list that fits on one.
type pager struct {
	Of             string // what is listed, for those who hear the page
	Shown          string // such as "26 to 50 of 10,000"
	Back, BackText string
	Next           string
}

// cursorPager is for a list that the API pages, which can only go on or begin again.
func (v *visit) cursorPager(of string, next *string) pager {
	p := pager{Of: of}
	if v.query.Get("cursor") != "" {
		p.Back = v.hereWith("cursor", "")
		p.BackText = "First page"
	}
	if next != nil {
		p.Next = v.hereWith("cursor", *next)
	}
	return p
}

// cut returns one page of items that are all at hand. The parameter named as they are has the page's number.
func cut[T any](v *visit, of string, items []T, perPage int) ([]T, pager) {
	if len(items) <= perPage {
		return items, pager{}
	}
	last := (len(items) + perPage - 1) / perPage
	at, _ := strconv.Atoi(v.query.Get(of))
	at = min(max(at, 1), last)
	from, to := (at-1)*perPage, min(at*perPage, len(items))
	p := pager{Of: of, Shown: number(from+1) + " to " + number(to) + " of " + number(len(items))}
	if at > 1 {
		p.Back = v.hereWith(of, strconv.Itoa(at-1)) + "#" + of
		p.BackText = "Previous"
	}
	if at < last {
		p.Next = v.hereWith(of, strconv.Itoa(at+1)) + "#" + of
	}
	return items[from:to], p
}
