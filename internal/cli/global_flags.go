package cli

import (
	"slices"
	"strings"
	"sync"

	"github.com/alecthomas/kong"
)

// globalFlags are the flags of every command, as kong understands them. The model is built on first use.
var globalFlags = sync.OnceValue(func() []*kong.Flag {
	parser, err := newParser(&globals{}, nil)
	if err != nil {
		return nil // Parsing the command line builds this model again, and reports the error.
	}
	return parser.Model.Flags
})

// globalFlagsIn returns the global flags that one argument spells, such as both flags of "-qv".
// It returns nil if the argument holds anything else, which includes an attached value.
func globalFlagsIn(arg string) (flags []*kong.Flag) {
	if !strings.HasPrefix(arg, "-") {
		return nil
	}
	all := globalFlags()
	if i := slices.IndexFunc(all, func(f *kong.Flag) bool { return arg == "--"+f.Name }); i >= 0 {
		return all[i : i+1]
	}
	for _, letter := range arg[1:] {
		i := slices.IndexFunc(all, func(f *kong.Flag) bool { return f.Short == letter })
		if i < 0 {
			return nil
		}
		flags = append(flags, all[i])
	}
	return flags
}

// isGlobalSwitch reports whether arg consists of global flags that can stand without a value.
func isGlobalSwitch(arg string) bool {
	flags := globalFlagsIn(arg)
	return len(flags) > 0 && !slices.ContainsFunc(flags, needsValue)
}

// globalFlagTakes reports whether arg ends in a global flag that takes next as its value.
func globalFlagTakes(arg, next string) bool {
	flags := globalFlagsIn(arg)
	if len(flags) == 1 && isColor(flags[0]) {
		return slices.Contains(colorChoices(), next)
	}
	return len(flags) > 0 && slices.IndexFunc(flags, needsValue) == len(flags)-1
}

func needsValue(f *kong.Flag) bool { return !f.IsBool() && !isColor(f) }

func isColor(f *kong.Flag) bool {
	_, is := f.Target.Interface().(colorFlag)
	return is
}
