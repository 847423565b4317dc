package cli

import (
	"io"
	"os"
	"regexp"
	"strings"

	"golang.org/x/term"
)

// notAModule is a syntax error in HCL.
const notAModule = "leasehold bootstrap failed, so this is not a module. Mend what it reported, and print the module again.\n"

// asksForModule matches the command line itself, because one that cannot be parsed has no flags to read.
var asksForModule = regexp.MustCompile(`^bootstrap (.* )?(-o ?|--output[ =])terraform( |$)`)

// spoilModule prints a line that Terraform refuses, if a command that failed was to print a module into a file or a pipe.
// The shell has emptied that file by then, and applying an empty module would destroy every role and policy in the state.
func spoilModule(args []string, out io.Writer) {
	if file, ok := out.(*os.File); ok && !term.IsTerminal(int(file.Fd())) && asksForModule.MatchString(strings.Join(args, " ")) {
		_, _ = io.WriteString(file, notAModule) // The command has failed already, and has said why.
	}
}
