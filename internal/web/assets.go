package web

import (
	"embed"
	"net/http"
	"path"

	"cairn/internal/fault"
)

const assetsPath = "/assets/"

//go:embed assets
var assets embed.FS

func serveAsset(w http.ResponseWriter, name string) {
	data, err := assets.ReadFile("assets/" + name)
	if err != nil {
		writeError(w, fault.NotFound.Errorf("the page has no file %q; load the page again", name))
		return
	}
	// The types are listed here because the system's own table is unreliable: on Windows it may call a script
	// plain text.
	types := map[string]string{".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
	w.Header().Set("Content-Type", types[path.Ext(name)]+"; charset=utf-8")
	_, _ = w.Write(data)
}
