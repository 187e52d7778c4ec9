package builtin

import (
	"slices"
	"testing"
)

func TestEveryRuleHasANumberOfItsOwnAndAKnownGroup(t *testing.T) {
	for _, rule := range Rules() {
		if got, ok := IDOf(rule.Pattern).Rule(); !ok || got != rule || !slices.Contains(Groups(), rule.Group) {
			t.Errorf("the number of %+v leads to %+v", rule, got)
		}
	}
	for _, id := range []ID{IDOf("no such rule"), ID(len(Rules()) + 1)} {
		if rule, ok := id.Rule(); ok {
			t.Errorf("the number %d leads to %+v", id, rule)
		}
	}
}

func TestANameResemblesTheRuleThatFitsIt(t *testing.T) {
	for _, c := range []struct {
		path    string
		folder  bool
		pattern string
	}{
		{"figs/a.png", false, "*.png"}, {"a.tar.gz", false, "*.gz"}, {"src/build", true, "build/"}, {"src/build", false, ""},
		{"x.egg-info", true, "*.egg-info/"}, {"app.db-wal", false, "*.db-wal"}, {".env.local", false, ".env.*"},
		{".env.example", false, ""}, {"prod.env", false, "*.env"}, {"sample.env", false, ""}, {"main.go", false, ""}, {"png", false, ""},
	} {
		if rule, ok := Resembling(c.path, c.folder); rule.Pattern != c.pattern || ok != (c.pattern != "") {
			t.Errorf("%+v: got %q, %v", c, rule.Pattern, ok)
		}
	}
}

func TestSecretsAreRecognisedByTheirNames(t *testing.T) {
	for path, want := range map[string]bool{
		".env": true, "a/prod.env": true, ".envrc": true, "id_rsa": true, "tls/server.key": true, ".aws/credentials": true,
		".env.example": false, "id_rsa.pub": false, "a.png": false, "credentials/readme.md": false,
	} {
		if got := LooksSecret(path); got != want {
			t.Errorf("%q: got %v", path, got)
		}
	}
}
