package integration

// These spell out the JSON contract, apart from the types that produce it.

type skippedJSON struct {
	Path       string `json:"path"`
	PathBase64 string `json:"path_base64"`
	Reason     string `json:"reason"`
}

type fileJSON struct {
	Status     string `json:"status"`
	Path       string `json:"path"`
	PathBase64 string `json:"path_base64"`
	OldPath    string `json:"old_path"`
	Binary     bool   `json:"binary"`
	Added      int    `json:"added"`
	Removed    int    `json:"removed"`
}

type saveJSON struct {
	ID      string        `json:"id"`
	Number  int           `json:"number"`
	Task    string        `json:"task"`
	Created bool          `json:"created"`
	Skipped []skippedJSON `json:"skipped"`
}

type diffJSON struct {
	Files   []fileJSON `json:"files"`
	Folders []fileJSON `json:"folders"`
}

type statusJSON struct {
	diffJSON
	Workspace   string        `json:"workspace"`
	Task        string        `json:"task"`
	Episode     string        `json:"episode"`
	Skipped     []skippedJSON `json:"skipped"`
	Store       string        `json:"store"`
	StoreBytes  int64         `json:"store_bytes"`
	Interrupted string        `json:"interrupted"`
}

type restoreJSON struct {
	diffJSON
	Restored string        `json:"restored"`
	Safety   string        `json:"safety"`
	Kept     []skippedJSON `json:"kept"`
}

type entryJSON struct {
	Kind    string `json:"kind"`
	Time    string `json:"time"`
	Text    string `json:"text"`
	Role    string `json:"role"`
	Rewound bool   `json:"rewound"`
	Exit    int    `json:"exit"`
	ID      string `json:"id"`
	Number  int    `json:"number"`
	Name    string `json:"name"`
	Branch  string `json:"branch"`
	Head    string `json:"head"`
	Initial bool   `json:"initial"`
	Safety  bool   `json:"safety"`
	Outside bool   `json:"outside"`
}

type logJSON struct {
	Task    string      `json:"task"`
	Entries []entryJSON `json:"entries"`
}

// of returns the entries of one kind.
func (l logJSON) of(kind string) (entries []entryJSON) {
	for _, e := range l.Entries {
		if e.Kind == kind {
			entries = append(entries, e)
		}
	}
	return entries
}

type errorJSON struct {
	Error struct {
		Code    string `json:"code"`
		Message string `json:"message"`
	} `json:"error"`
}
