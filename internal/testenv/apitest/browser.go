package apitest

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"
)

// Browser uses the console as a browser without script does: it keeps cookies, follows links and sends forms.
type Browser struct {
	// Header is sent with every request.
	Header http.Header
	Jar    http.CookieJar

	t    testing.TB
	base string
}

// NewBrowser returns a browser that is signed out, and whose paths start at url.
func NewBrowser(t testing.TB, url string) *Browser {
	jar, err := cookiejar.New(nil)
	must(t, err)
	return &Browser{Header: http.Header{"Accept": {"text/html"}}, Jar: jar, t: t, base: url}
}

// SignIn returns a browser that has signed in with the token.
func (s *Service) SignIn(token string) *Browser {
	s.t.Helper()
	b := NewBrowser(s.t, s.URL)
	b.Open("/ui/login").Press("Sign in", "token", token).Want(http.StatusOK)
	return b
}

// At returns the same browser, with paths that start at another address.
func (b *Browser) At(url string) *Browser {
	other := *b
	other.base = url
	return &other
}

// Page is one answer of the console.
type Page struct {
	Status int
	Header http.Header
	URL    *url.URL
	HTML   string
	*goquery.Document

	browser *Browser
}

// Send makes one request, and follows no redirect. It may be called from any goroutine.
func (b *Browser) Send(method, address string, form url.Values) *Page {
	b.t.Helper()
	if strings.HasPrefix(address, "/") {
		address = b.base + address
	}
	page := &Page{browser: b}
	if err := b.exchange(method, address, form, page); err != nil {
		b.t.Errorf("%s %s: %v", method, address, err)
	}
	return page
}

func (b *Browser) exchange(method, address string, form url.Values, page *Page) error {
	request, err := http.NewRequestWithContext(b.t.Context(), method, address, strings.NewReader(form.Encode()))
	if err != nil {
		return err
	}
	request.Header = b.Header.Clone()
	if method == http.MethodPost {
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	client := *httpClient
	client.Jar = b.Jar
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	page.Status, page.Header, page.URL, page.HTML = response.StatusCode, response.Header, request.URL, string(body)
	page.Document, err = goquery.NewDocumentFromReader(strings.NewReader(cellsApart.Replace(page.HTML)))
	return err
}

// cellsApart keeps the texts of neighbouring cells from running together.
var cellsApart = strings.NewReplacer("</dt>", " </dt>", "</dd>", " </dd>", "</th>", " </th>", "</td>", " </td>")

// Open loads a page.
func (b *Browser) Open(address string) *Page {
	b.t.Helper()
	return b.Send(http.MethodGet, address, nil).Settle()
}

// Settle follows redirects to their end.
func (p *Page) Settle() *Page {
	p.browser.t.Helper()
	if location := p.Header.Get("Location"); location != "" {
		return p.browser.Open(p.resolve(location))
	}
	return p
}

func (p *Page) resolve(address string) string {
	resolved, err := p.URL.Parse(address)
	must(p.browser.t, err)
	return resolved.String()
}

// Words is the text of the page's content, with single spaces.
func (p *Page) Words() string { return Words(p.Find("main")) }

// Words is the text of some elements, with single spaces.
func Words(elements *goquery.Selection) string {
	return strings.Join(strings.Fields(elements.Text()), " ")
}

// Want requires a status, and each of the phrases in the page's content.
func (p *Page) Want(status int, phrases ...string) *Page {
	t := p.browser.t
	t.Helper()
	if p.Status != status {
		t.Fatalf("%s: status %d, want %d\n%s", p.URL, p.Status, status, p.Words())
	}
	Contains(t, p.Words(), phrases...)
	return p
}

func (p *Page) named(selector, text string) *goquery.Selection {
	t := p.browser.t
	t.Helper()
	found := p.Find(selector).FilterFunction(func(_ int, s *goquery.Selection) bool { return Words(s) == text })
	if found.Length() == 0 {
		t.Fatalf("%s has no <%s> that says %q\n%s", p.URL, selector, text, p.Words())
	}
	return found.First()
}

// Follow opens the first link with this text.
func (p *Page) Follow(text string) *Page {
	p.browser.t.Helper()
	return p.browser.Open(p.resolve(p.named("a", text).AttrOr("href", "")))
}

// Press sends the form of the button with this text. typed is the names and values of fields, in turn.
func (p *Page) Press(button string, typed ...string) *Page {
	t := p.browser.t
	t.Helper()
	form, values := p.named("button", button).Closest("form"), url.Values{}
	for _, input := range form.Find("input:not([type=checkbox]), input[checked], textarea, select").EachIter() {
		value := input.AttrOr("value", "")
		if input.Is("select") {
			value = input.Find("[selected]").AttrOr("value", "")
		} else if input.Is("textarea") {
			value = input.Text()
		}
		values.Add(input.AttrOr("name", ""), strings.ReplaceAll(value, "\n", "\r\n"))
	}
	for i := 0; i < len(typed); i += 2 {
		if form.Find(`[name="`+typed[i]+`"]`).Length() == 0 {
			t.Fatalf("the form of %q has no field %s", button, typed[i])
		}
		values.Set(typed[i], typed[i+1])
	}
	action := p.resolve(form.AttrOr("action", p.URL.EscapedPath()))
	if form.AttrOr("method", "") == "post" {
		return p.browser.Send(http.MethodPost, action, values).Settle()
	}
	return p.browser.Open(action + "?" + values.Encode())
}
