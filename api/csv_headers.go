package api

import (
	"mime"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/topicgate/topicgate/internal/wire"
)

// These headers repeat what the list.* columns say, since an empty table has no row to say it in.
const (
	asOfHeader    = "Topicgate-As-Of"
	staleHeader   = "Topicgate-Stale"
	unknownHeader = "Topicgate-Unknown"
)

const longestFileStem = 120

var notInFileName = regexp.MustCompile(`[^A-Za-z0-9._]+`)

// setCSVHeaders names the file, and says how far the list can be trusted.
func (c *call) setCSVHeaders(first listPage) {
	header := c.w.Header()
	if asOf, has := fieldOf[time.Time](first, "AsOf"); has {
		header.Set(asOfHeader, asOf.UTC().Format(time.RFC3339))
	}
	name := fileStem(c.r) + "-" + c.query.now.UTC().Format("20060102T150405Z")
	stale, has := fieldOf[bool](first, "Stale")
	if has {
		header.Set(staleHeader, strconv.FormatBool(stale))
	}
	if stale {
		name += "-stale"
	}
	if unknown, _ := fieldOf[[]wire.Unknown](first, "Unknown"); len(unknown) > 0 {
		fields := wire.Each(unknown, func(u wire.Unknown) string { return u.Field })
		slices.Sort(fields)
		header.Set(unknownHeader, strings.Join(slices.Compact(fields), ", "))
		name += "-partial"
	}
	header.Set("Content-Type", csvType+"; charset=utf-8; header=present")
	header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name + ".csv"}))
}

func fieldOf[T any](page listPage, name string) (value T, has bool) {
	if field := page.FieldByName(name); field.IsValid() {
		value, has = field.Interface().(T)
	}
	return value, has
}

// fileStem is the path in characters that mean nothing to a shell or a file system, as in clusters-prod-topics.
func fileStem(r *http.Request) string {
	stem := notInFileName.ReplaceAllString(strings.TrimPrefix(r.URL.Path, prefix+"/"), "-")
	return stem[:min(len(stem), longestFileStem)]
}
