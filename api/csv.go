package api

import (
	"bufio"
	"encoding/csv"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/topicgate/topicgate/api/internal/csvtable"
	"github.com/topicgate/topicgate/internal/core/problem"
)

const (
	csvType = "text/csv"
	// Without this mark, Excel reads the file in the system's legacy encoding.
	byteOrderMark = "\uFEFF"
)

// serveCSV answers with all the pages of a list as one table. It runs the list's own handler for each page,
// so rights and filters are those of the JSON, and it holds one page at a time.
func (c *call) serveCSV(h handler) error {
	first, err := c.readPage(h, "")
	if err != nil {
		return err
	}
	if !c.r.ProtoAtLeast(1, 1) {
		if err := c.promiseLength(first); err != nil {
			return err
		}
	}
	c.setCSVHeaders(first)
	c.w.WriteHeader(http.StatusOK)
	if c.r.Method == http.MethodHead {
		return nil
	}
	file := newCSVFile(pacedWriter{c.w}, first)
	page := first
	err = file.writePage(page)
	for err == nil && page.next() != "" {
		page, err = c.readPage(h, page.next())
		if err == nil {
			err = file.writePage(page)
		}
	}
	if err != nil {
		c.breakOff(file, err)
	}
	return nil
}

// promiseLength sets Content-Length for HTTP/1.0. That has no chunks, so nothing else tells a cut file from a whole one.
func (c *call) promiseLength(only listPage) error {
	if only.next() != "" {
		return problem.BadRequest.New("this CSV has over %d rows, and HTTP/1.0 could not tell you if it were cut off; "+
			"use HTTP/1.1, also from a proxy to the service (in nginx, proxy_http_version 1.1)", maxLimit)
	}
	var length byteCounter
	if err := newCSVFile(&length, only).writePage(only); err != nil {
		return err
	}
	c.w.Header().Set("Content-Length", strconv.Itoa(int(length)))
	return nil
}

type byteCounter int

func (n *byteCounter) Write(data []byte) (int, error) {
	*n += byteCounter(len(data))
	return len(data), nil
}

// breakOff ends a file that cannot be finished. The connection is broken, which fails the download.
// A last row says so too, because curl leaves what it has received on disk.
func (c *call) breakOff(file *csvFile, cause error) {
	c.trace.err = cause
	c.trace.brokenOff = true
	control := http.NewResponseController(c.w)
	row := make([]string, file.width)
	row[0] = "INCOMPLETE: the download failed here. Ask again. The service's log has the cause under " + c.trace.id
	_ = file.rows.Write(row) // a caller who has left cannot be told
	_ = file.flush()
	_ = control.Flush()
	_ = control.SetWriteDeadline(time.Unix(1, 0)) // so the closing chunk is never sent
}

// csvFile writes the pages of one list.
type csvFile struct {
	chunks *bufio.Writer
	rows   *csv.Writer
	item   csvtable.Columns
	list   csvtable.Columns // what the answer says of the whole list, such as stale; repeated in each row
	width  int
}

// newCSVFile starts a file with its header row. An error in writing that comes back from the next flush.
func newCSVFile(to io.Writer, first listPage) *csvFile {
	file := &csvFile{
		chunks: bufio.NewWriterSize(to, streamChunk),
		item:   csvtable.ColumnsOf(first.items().Type().Elem()),
		list:   csvtable.ColumnsOf(first.Type()).Without("items", "next_cursor", "total"),
	}
	file.rows = csv.NewWriter(file.chunks)
	file.rows.UseCRLF = true
	header := append(file.item.Names(""), file.list.Names("list.")...)
	file.width = len(header)
	_, _ = file.chunks.WriteString(byteOrderMark)
	_ = file.rows.Write(header)
	return file
}

func (f *csvFile) writePage(page listPage) error {
	aboutList, err := f.list.AppendCells(nil, page.Value)
	if err != nil {
		return err
	}
	row := make([]string, 0, f.width)
	for _, item := range page.items().Seq2() {
		cells, err := f.item.AppendCells(row, item)
		if err != nil {
			return err
		}
		if err := f.rows.Write(append(cells, aboutList...)); err != nil {
			return err
		}
	}
	return f.flush()
}

func (f *csvFile) flush() error {
	f.rows.Flush()
	return f.chunks.Flush()
}
