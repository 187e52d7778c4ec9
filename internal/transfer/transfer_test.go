package transfer_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/matryer/is"

	"cairn/internal/checkpoint"
	"cairn/internal/fault"
	"cairn/internal/store/storetest"
	"cairn/internal/task"
	"cairn/internal/transfer"
)

// export returns the export of a task whose only checkpoint has the file "a".
func export(t *testing.T) (transfer.Exported, []byte) {
	is, f := is.New(t), storetest.New(t)
	f.Write("a", "exported")
	started, err := task.Start(t.Context(), f.Store, "shared work", "")
	is.NoErr(err)
	var file bytes.Buffer
	exported, err := transfer.Export(t.Context(), f.Store, started.Task, &file)
	is.NoErr(err)
	return exported, file.Bytes()
}

func TestImportAddsTheTaskOnceAndChangesNothingElse(t *testing.T) {
	exported, file := export(t)
	is, f := is.New(t), storetest.New(t)
	f.Write("a", "mine")
	own, err := task.Start(t.Context(), f.Store, "own work", "")
	is.NoErr(err)

	imported, err := transfer.Import(t.Context(), f.Store, bytes.NewReader(file))
	is.NoErr(err)
	is.Equal(imported, transfer.Transferred{Task: exported.Task, Title: "shared work", Checkpoints: 1})
	var text strings.Builder
	_, err = checkpoint.Cat(t.Context(), f.Store.In(string(imported.Task)), &text, "0", "a")
	is.NoErr(err)
	is.Equal(text.String(), "exported")
	is.Equal(f.Read("a"), "mine")
	shown, err := task.ShownID(t.Context(), f.Store, "")
	is.NoErr(err)
	is.Equal(shown, own.Task)

	_, err = transfer.Import(t.Context(), f.Store, bytes.NewReader(file))
	is.Equal(fault.CodeOf(err), fault.Refused)
}

func TestImportRefusesADamagedFile(t *testing.T) {
	_, file := export(t)
	for name, damaged := range map[string][]byte{"empty": nil, "no bundle": []byte("hello\n"), "cut short": file[:len(file)-30]} {
		t.Run(name, func(t *testing.T) {
			is, f := is.New(t), storetest.New(t)
			_, err := transfer.Import(t.Context(), f.Store, bytes.NewReader(damaged))
			is.Equal(fault.CodeOf(err), fault.Refused)
			list, err := task.ListTasks(t.Context(), f.Store)
			is.NoErr(err)
			is.Equal(len(list.Tasks), 0)
		})
	}
}

func TestExportNamesFilesThatLookLikeSecrets(t *testing.T) {
	is, f := is.New(t), storetest.New(t)
	f.Write("a", "")
	f.Write(".gitignore", "!.env\n")
	f.Write(".env", "TOKEN=made-up")
	started, err := task.Start(t.Context(), f.Store, "work", "")
	is.NoErr(err)
	exported, err := transfer.Export(t.Context(), f.Store, started.Task, &bytes.Buffer{})
	is.NoErr(err)
	is.Equal(exported.Secrets, []string{".env"})
	is.Equal(len(f.Warnings()), 1)
}
