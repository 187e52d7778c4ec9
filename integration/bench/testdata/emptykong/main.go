// Emptykong is the least that a kong program can be: the yardstick of cairn's start-up.
package main

import "github.com/alecthomas/kong"

func main() {
	var cli struct{ Version kong.VersionFlag }
	kong.Parse(&cli, kong.Vars{"version": "0"})
}
