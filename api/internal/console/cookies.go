package console

import (
	"net/http"
	"strings"
	"time"
)

const signInCookie = "topicgate_sign_in"

// cookie returns one of ours without its value. It is Lax, so that a link from a chat opens signed in.
func (v *visit) cookie(name string) *http.Cookie {
	secure := strings.HasPrefix(v.publicURL(), "https:")
	cookie := &http.Cookie{Name: name, Path: v.root, HttpOnly: true, Secure: secure, SameSite: http.SameSiteLaxMode}
	// With this prefix no other host of the domain can plant one. It takes the whole host, so it is not for a service under a path.
	if secure && v.root == "/ui" {
		cookie.Name = "__Host-" + name
		cookie.Path = "/"
	}
	return cookie
}

func (v *visit) setCookie(name, value string, lifetime time.Duration) {
	cookie := v.cookie(name)
	cookie.Value = value
	cookie.MaxAge = int(lifetime.Seconds())
	http.SetCookie(v.w, cookie)
}

func (v *visit) clearCookie(name string) { v.setCookie(name, "", -time.Second) }

// cookieValue is empty if the browser has sent none.
func (v *visit) cookieValue(name string) string {
	cookie, err := v.r.Cookie(v.cookie(name).Name)
	if err != nil {
		return ""
	}
	return cookie.Value
}
