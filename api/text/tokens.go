package text

import "github.com/topicgate/topicgate/internal/wire"

// Tokens shows a list of tokens.
func Tokens(tokens wire.Page[wire.Token]) string {
	var p page
	p.row("ID", "SUBJECT", "MINTED BY", "EXPIRES", "NAME")
	for _, t := range tokens.Items {
		p.row(t.ID, t.Subject, t.MintedBy, stamp(t.ExpiresAt), t.Name)
	}
	p.more(tokens.NextCursor)
	return p.String()
}

// Token shows one token, with its secret if it is new.
func Token(t wire.Token) string {
	var p page
	p.field("Token", t.ID)
	p.field("Name", t.Name)
	p.field("Subject", t.Subject)
	p.field("Expires", stamp(t.ExpiresAt))
	p.field("Secret, shown once", t.Token)
	return p.String()
}
