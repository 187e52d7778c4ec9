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

// serveAsset answers with a file of the page, under the given status.
func serveAsset(w http.ResponseWriter, status int, name string) {
	data, err := assets.ReadFile("assets/" + name)
	// The types are listed here because the system's own table is unreliable: on Windows it may call a script
	// plain text.
	types := map[string]string{".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml", ".txt": "text/plain"}
	if err != nil || types[path.Ext(name)] == "" {
		writeError(w, fault.NotFound.Errorf("the page has no file %q; load the page again", name))
		return
	}
	w.Header().Set("Content-Type", types[path.Ext(name)]+"; charset=utf-8")
	w.WriteHeader(status)
	_, _ = w.Write(data)
}
