package cli

import (
	"fmt"

	"github.com/pkg/browser"

	"cairn/internal/fault"
	"cairn/internal/process"
	"cairn/internal/task"
	"cairn/internal/web"
)

type uiCmd struct {
	NoOpen bool `help:"Print the address without opening a browser."`
	Port   int  `placeholder:"N" help:"Listen on this port (default: any free one)."`
}

func (*uiCmd) Help() string {
	return "Serves a page until Ctrl-C, on which you can search the history, read diffs and files, restore and revert, review knowledge, and see what is protected. " +
		"It listens on 127.0.0.1 only. The address holds a token that is new each time; whoever has it can read and restore your files."
}

func (*uiCmd) Examples() []string { return []string{"cairn ui", "cairn ui --no-open --port 7420"} }

type pageAddress struct {
	URL string `json:"url"`
}

func (c *uiCmd) Run(a *app) error {
	if c.Port < 0 || c.Port > 65535 {
		return fault.Usage.Errorf("--port cannot be %d; use a number from 1 to 65535, or leave it out to get a free one", c.Port)
	}
	s, err := a.open()
	if err == nil && a.Task != "" {
		_, err = task.ShownID(a.ctx, s, "")
	}
	if err != nil {
		return err
	}
	o := a.options()
	o.InPlace = true // Whoever uses the page may have git at work in another window.
	server, err := web.Listen(s.Workspace(), o, c.Port)
	if err != nil {
		return err
	}
	defer server.Close()
	if a.JSON {
		err = writeJSON(a.Out, pageAddress{server.URL()})
	} else if _, err = fmt.Fprintln(a.Out, server.URL()); err == nil {
		a.notify.info("serving " + s.Workspace().Root + "; Ctrl-C stops")
	}
	if err != nil {
		return err
	}
	if !c.NoOpen {
		go openBrowser(a, server.URL()) // the opener may last as long as the browser
	}
	process.StayUnder(web.HeapLimit)
	return server.Serve(a.ctx)
}

func openBrowser(a *app, url string) {
	// Without streams, a browser that outlives cairn keeps none of its pipes open.
	browser.Stdout, browser.Stderr = nil, nil
	if err := browser.OpenURL(url); err != nil && a.ctx.Err() == nil {
		a.notify.Warn(fmt.Sprintf("cannot open a browser (%v); open the address yourself", err))
	}
}
