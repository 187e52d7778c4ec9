package integration

import "testing"

func TestAWatcherAnnouncesANewPicture(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.creates("a")
	watcher := w.startWatcher()
	w.creates("b.png", "c")
	watcher.watcherSaves("c", "c")
	watcher.says("b.png")
	w.is.Equal(decode[gapsJSON](w, "save").leftOut(), "b.png=*.png")
}

func TestFilesOfSecretsAreLeftOutButTheirExamplesAreSaved(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for _, name := range []string{"prod.env", ".envrc", "deploy/.env.local", ".netrc", "keys/id_ed25519"} {
		w.write(name, pastedSecret)
	}
	w.creates(".env.example", "sample.env", "keys/id_ed25519.pub", "env.go")
	w.contains(w.exits(0, "save").stderr, "prod.env", ".envrc", "--group secrets")
	w.is.Equal(w.filesIn(w.save()), ".env.example env.go keys/id_ed25519.pub sample.env")
	w.is.Equal(len(w.placesOfSecret()), 0)
}
