package auth

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/internal/core/access"
)

func TestStatic(t *testing.T) {
	sum := sha256.Sum256([]byte("secret"))
	static := NewStatic([]config.Token{
		{Subject: "alice", Groups: []string{"platform"}, SHA256: sum},
		{Subject: "nobody", SHA256: sha256.Sum256(nil)},
	})
	for range 2 {
		who, err := static.Authenticate(t.Context(), "secret")
		if err != nil || who.Subject != "alice" || !slices.Equal(who.Groups, []string{"platform"}) {
			t.Fatalf("got %v, %v", who, err)
		}
		who.Groups[0] = "changed by the caller"
	}
	for _, bearer := range []string{"", "Secret", "secret ", "alice", hex.EncodeToString(sum[:])} {
		if who, err := static.Authenticate(t.Context(), bearer); !errors.Is(err, ErrInvalid) {
			t.Errorf("%q: got %v, %v", bearer, who, err)
		}
	}
}

// start returns the tokens, having checked that they are two admins' and are saved privately.
func start(t *testing.T, dir string) [2]string {
	t.Helper()
	auth, token, approverToken, err := LocalAdmins(dir)
	if err != nil {
		t.Error(err)
	}
	for subject, bearer := range map[string]string{"local-admin": token, "local-approver": approverToken} {
		who, err := NewStatic(auth.Tokens).Authenticate(t.Context(), bearer)
		if err != nil || who.Subject != subject || len(bearer) < 24 || !access.Resolve(who, auth.Grants).Scope(access.Admin, "any").Everything() {
			t.Errorf("%s: got %v, %v", subject, who, err)
		}
	}
	path := filepath.Join(dir, TokensFile)
	if saved, err := os.ReadFile(path); string(saved) != "TOPICGATE_TOKEN="+token+"\nTOPICGATE_APPROVER_TOKEN="+approverToken+"\n" {
		t.Errorf("saved %q, %v", saved, err)
	}
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the file is %v, %v", info, err)
	}
	return [2]string{token, approverToken}
}

func TestLocalAdminsAreMadeOnce(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "data")
	var together [8][2]string
	var starts sync.WaitGroup
	for i := range together {
		starts.Go(func() { together[i] = start(t, dir) })
	}
	starts.Wait()
	later := start(t, dir)
	if slices.ContainsFunc(together[:], func(tokens [2]string) bool { return tokens != later }) {
		t.Errorf("got %v, then %v", together, later)
	}
	if files, err := os.ReadDir(dir); err != nil || len(files) != 1 {
		t.Errorf("the folder holds %v, %v", files, err)
	}
	if other := start(t, t.TempDir()); other[0] == later[0] || other[1] == later[1] {
		t.Error("another folder got the same token")
	}
}

func TestLocalAdminsRepairTheirFile(t *testing.T) {
	a, b := strings.Repeat("A", 26), strings.Repeat("B", 26)
	for name, c := range map[string]struct {
		saved string
		kept  [2]bool
	}{
		"open to all": {"TOPICGATE_TOKEN=" + a + "\nTOPICGATE_APPROVER_TOKEN=" + b + "\n", [2]bool{true, true}},
		"edited":      {"\ufeffexport TOPICGATE_TOKEN=\"" + a + "\"\r\nTOPICGATE_APPROVER_TOKEN = " + b, [2]bool{true, true}},
		"cut short":   {"TOPICGATE_TOKEN=" + a + "\nTOPICGATE_APPROVER_TOKEN=BB", [2]bool{true, false}},
		"same twice":  {"TOPICGATE_TOKEN=" + a + "\nTOPICGATE_APPROVER_TOKEN=" + a, [2]bool{true, false}},
		"first lost":  {"TOPICGATE_APPROVER_TOKEN=" + b, [2]bool{false, true}},
		"empty":       {},
		"zeroed":      {saved: strings.Repeat("\x00", 90)},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			if err := os.WriteFile(filepath.Join(dir, TokensFile), []byte(c.saved), 0o644); err != nil {
				t.Fatal(err)
			}
			if tokens := start(t, dir); [2]bool{tokens[0] == a, tokens[1] == b} != c.kept {
				t.Errorf("got %v", tokens)
			}
		})
	}
}

func TestLocalAdminsNameAnUnusableFolder(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if _, _, _, err := LocalAdmins(file); err == nil || !strings.Contains(err.Error(), "--data-dir") {
		t.Errorf("got %v", err)
	}
}
