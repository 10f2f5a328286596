package main

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"
)

// A commandLine is the user's arguments, with what the parser would take amiss set right.
type commandLine struct {
	args    []string
	command *kong.Node
	minus   bool // an argument may be an expression that starts with a minus
}

// respell goes through the arguments before the parser does, which would take
// -output=k.csv for -o utput=k.csv, and any flag for the value of the one before.
func (s *session) respell(root *kong.Node, args []string) (*commandLine, error) {
	switch {
	case len(args) == 0:
		args = []string{"--help"}
	case args[0] == "help":
		args = append(slices.Clone(args[1:]), "--help")
	case args[0] == "--version":
		args = append([]string{"version"}, args[1:]...)
	}
	line := &commandLine{args: slices.Clone(args), command: root}
	seen := map[*kong.Flag]bool{}
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		flag, hasValue, err := line.read(i)
		if err != nil {
			return nil, err
		}
		if flag == nil || flag.IsBool() {
			continue
		}
		if seen[flag] && !flag.IsSlice() {
			s.notef("--%s is given more than once, and the last counts", flag.Name)
		}
		if seen[flag] = true; hasValue || i+1 == len(args) {
			continue
		}
		if i++; strings.HasPrefix(args[i], "--") || len(args[i]) == 2 && line.short(args[i]) != nil {
			return nil, fmt.Errorf("%s needs a value, but %s follows it; write %[1]s %[3]s, or --%[4]s=%[2]s if that is the value",
				args[i-1], args[i], cmp.Or(flag.PlaceHolder, "VALUE"), flag.Name)
		}
	}
	return line, nil
}

// read returns the flag that argument i is, if any, and whether its value is attached.
func (l *commandLine) read(i int) (flag *kong.Flag, hasValue bool, err error) {
	arg := l.args[i]
	name, value, hasValue := strings.Cut(arg, "=")
	if long, ok := strings.CutPrefix(name, "--"); ok {
		return l.find(func(f *kong.Flag) bool { return f.Name == long }), hasValue, nil
	}
	if len(name) < 2 || name[0] != '-' {
		if at := slices.IndexFunc(l.command.Children, func(n *kong.Node) bool { return n.Name == arg }); at >= 0 {
			l.command = l.command.Children[at]
		}
		return nil, false, nil
	}
	flag = l.short(name)
	meant := l.find(func(f *kong.Flag) bool { return f.Name == name[1:] })
	// What follows -o is taken for a file, so there -out and -outfile=k.csv are mistakes too.
	if meant == nil && flag != nil && flag.Short == 'o' && len(name) > 2 && (hasValue || len(name) > 3 && strings.HasPrefix(flag.Name, name[1:])) {
		meant = flag
	}
	if meant != nil {
		return nil, false, fmt.Errorf("%s: a flag's full name has two dashes; write --%s%s", arg, meant.Name, arg[len(name):])
	}
	if flag != nil && len(name) == 2 && hasValue {
		l.args[i] = "--" + flag.Name + "=" + value
	}
	l.minus = l.minus || strings.ContainsAny(name, "([*/^+ ") || flag == nil && strings.ContainsAny(name, "0123456789")
	return flag, len(arg) > 2, nil
}

func (l *commandLine) short(arg string) *kong.Flag {
	return l.find(func(f *kong.Flag) bool { return arg[0] == '-' && f.Short == rune(arg[1]) })
}

func (l *commandLine) find(is func(*kong.Flag) bool) *kong.Flag {
	for node := l.command; node != nil; node = node.Parent {
		if at := slices.IndexFunc(node.Flags, is); at >= 0 {
			return node.Flags[at]
		}
	}
	return nil
}

// advice follows an error of the parser.
func (l *commandLine) advice() string {
	see := "See " + l.command.FullPath() + " --help"
	if l.minus {
		return see + ". Put -- before an expression that starts with a minus"
	}
	return see
}

var leadingZeros = regexp.MustCompile(`^([-+]?)0+(\d)`)

// wholeNumber reads 010 as ten, where the parser would take it for octal.
var wholeNumber kong.MapperFunc = func(ctx *kong.DecodeContext, target reflect.Value) error {
	var text string
	if err := ctx.Scan.PopValueInto("whole number", &text); err != nil {
		return err
	}
	digits := leadingZeros.ReplaceAllString(text, "$1$2")
	if target.CanUint() {
		n, err := strconv.ParseUint(digits, 0, 64)
		if target.SetUint(n); err != nil {
			return fmt.Errorf("expected a whole number from 0, but got %q", text)
		}
		return nil
	}
	n, err := strconv.ParseInt(digits, 0, strconv.IntSize)
	if target.SetInt(n); err != nil {
		return fmt.Errorf("expected a whole number, but got %q", text)
	}
	return nil
}
